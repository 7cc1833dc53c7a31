#include "store/whole_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/error_exception.h"
#include "core/printable.h"
#include "core/random_id.h"
#include "core/then.h"

namespace mayfly::detail {
namespace {

std::error_code sync_to_disk(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = file >= 0 && fsync(file) == 0 ? 0 : errno;
  if (file >= 0) close(file);
  return {cause, std::generic_category()};
}

/// The user knows the file by the name that they gave, so a failure leaves out the draft's ending.
void write_draft(const std::string& draft, const std::string& ending,
                 const std::function<void(const std::string& draft)>& write) {
  try {
    write(draft);
  } catch (const ErrorException& failure) {
    Error error = failure.error();
    const std::size_t place = error.message.find(ending);
    if (place == std::string::npos) throw;
    error.message.erase(place, ending.size());
    throw ErrorException(error);
  }
}

/// Whoever writes it next might give a worse reason for a failure.
std::error_code create_empty(const std::string& path) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) return {errno, std::generic_category()};
  close(file);
  return {};
}

}  // namespace

void write_whole_file(const std::filesystem::path& target, IfPresent if_present,
                      const std::function<void(const std::string& draft)>& write) {
  namespace fs = std::filesystem;
  const std::string ending = ".partial-" + random_id().substr(0, 8);
  const std::string draft = target.string() + ending;
  std::error_code failure;
  run_then(
      [&] {
        failure = create_empty(draft);
        if (!failure) write_draft(draft, ending, write);
        if (!failure) failure = sync_to_disk(draft);
        if (!failure && if_present == IfPresent::Refuse && fs::exists(target, failure))
          failure = std::make_error_code(std::errc::file_exists);
        if (!failure) fs::rename(draft, target, failure);
        if (failure)
          throw ErrorException(ErrorCode::FileFailed,
                               "cannot write " + printable(target.string()) + ": " + failure.message());
        // Some file systems cannot sync a folder, and the file is whole all the same.
        std::ignore = sync_to_disk(fs::absolute(target).parent_path());
      },
      [&] { fs::remove(draft, failure); });
}

}  // namespace mayfly::detail
