#include "temporary_file.h"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/files.h"
#include "base/paths.h"
#include "platform/signals.h"
#include "store_path.h"

namespace mayfly::detail {
namespace {

constexpr const char* temporary_suffix = ".partial-";
constexpr const char* temporary_name = "/draft";

/// The folder is left in place if it holds any other file.
void remove_temporary(const std::string& folder, Registration& lock) {
  std::error_code ignored;
  for (const char* ending : store_suffixes) std::filesystem::remove(to_path(folder + temporary_name + ending), ignored);
  // Windows does not remove a locked folder.
  lock.reset();
  std::filesystem::remove(to_path(folder), ignored);
}

void remove_abandoned_temporaries(const std::filesystem::path& target) {
  namespace fs = std::filesystem;
  const std::string start = to_utf8(target.filename()) + temporary_suffix;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(target).parent_path(), unreadable)) {
    const std::string name = to_utf8(entry.path().filename());
    if (!name.starts_with(start) || name.size() != start.size() + random_end_size) continue;
    const std::string folder = to_utf8(entry.path());
    if (Registration lock = try_lock_folder(folder)) remove_temporary(folder, lock);
  }
}

}  // namespace

TemporaryFile::TemporaryFile(const std::string& target) {
  remove_abandoned_temporaries(to_path(target));
  folder_ = create_private_folder(target + temporary_suffix);
  if (folder_.empty()) throw std::system_error(errno, std::generic_category());
  lock_ = try_lock_folder(folder_);
  path_ = folder_ + temporary_name;
  if (!create_file(path_, Readers::Owner)) {
    const int cause = errno;
    remove_temporary(folder_, lock_);
    throw std::system_error(cause, std::generic_category());
  }
  removal_on_signal_ = remove_on_ending_signal(path_, folder_);
}

TemporaryFile::~TemporaryFile() { remove_temporary(folder_, lock_); }

}  // namespace mayfly::detail
