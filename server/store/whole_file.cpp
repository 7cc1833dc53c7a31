#include "whole_file.h"

#include <fcntl.h>

#include <cerrno>
#include <system_error>
#include <tuple>

#include "base/error_exception.h"
#include "base/printable.h"
#include "descriptor.h"
#include "temporary_file.h"

namespace mayfly::detail {
namespace {

std::error_code sync_to_disk(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return {file && fsync(file.get()) == 0 ? 0 : errno, std::generic_category()};
}

/// Strips the temporary suffix from error messages, so that they show the name that the user gave.
void write_temporary(const std::string& temporary, const std::string& ending,
                     const std::function<void(const std::string& temporary)>& write) {
  try {
    write(temporary);
  } catch (const ErrorException& failure) {
    Error error = failure.error();
    const std::size_t place = error.message.find(ending);
    if (place == std::string::npos) throw;
    error.message.erase(place, ending.size());
    throw ErrorException(error);
  }
}

}  // namespace

void write_whole_file(const std::filesystem::path& target, IfPresent if_present,
                      const std::function<void(const std::string& temporary)>& write) {
  namespace fs = std::filesystem;
  try {
    const TemporaryFile temporary(target);
    write_temporary(temporary.path(), temporary.path().substr(target.string().size()), write);
    if (const std::error_code failure = sync_to_disk(temporary.path())) throw std::system_error(failure);
    if (if_present == IfPresent::Refuse && fs::exists(target))
      throw std::system_error(std::make_error_code(std::errc::file_exists));
    fs::rename(temporary.path(), target);
  } catch (const std::system_error& failure) {
    throw ErrorException(ErrorCode::FileFailed,
                         "cannot write " + printable(target.string()) + ": " + failure.code().message());
  }
  // Some file systems cannot sync a folder, and the file is complete either way.
  std::ignore = sync_to_disk(fs::absolute(target).parent_path());
}

}  // namespace mayfly::detail
