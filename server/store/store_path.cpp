#include "store_path.h"

#include <filesystem>
#include <system_error>

#include "base/paths.h"
#include "base/printable.h"
#include "store_error.h"

namespace mayfly::detail {

StorePath::StorePath(const std::string& path) : name_(printable(path)) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  const fs::path real = fs::weakly_canonical(fs::absolute(to_path(path), unknown), unknown);
  real_ = to_utf8(real);
  if (unknown) refuse(unknown.message());
  if (fs::is_directory(real, unknown)) refuse("it is a folder");
  if (fs::is_other(real, unknown)) refuse("it is not a regular file");
  // SQLite would create a new database and delete the WAL, which may be the only data left.
  const auto has_content = [&](const char* ending) {
    return fs::file_size(to_path(file(ending)), unknown) != 0 && !unknown;
  };
  if (has_content(wal_suffix) && !has_content(""))
    refuse("it is missing or empty, but its -wal file is not; restore a backup, or delete that too for a new store");
}

bool StorePath::has(const char* ending) const {
  std::error_code unknown;
  return std::filesystem::exists(to_path(file(ending)), unknown);
}

void StorePath::refuse(const std::string& cause) const {
  throw StoreError(ErrorCode::FileFailed, "cannot use the store " + name_ + ": " + cause);
}

}  // namespace mayfly::detail
