#include "whole_file.h"

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <tuple>

#include "base/error_exception.h"
#include "base/files.h"
#include "base/paths.h"
#include "base/printable.h"
#include "temporary_file.h"

namespace mayfly::detail {
namespace {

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

void write_whole_file(const std::string& target, IfPresent if_present,
                      const std::function<void(const std::string& temporary)>& write) {
  namespace fs = std::filesystem;
  try {
    const TemporaryFile temporary(target);
    write_temporary(temporary.path(), temporary.path().substr(target.size()), write);
    if (!sync_to_disk(temporary.path())) throw std::system_error(errno, std::generic_category());
    if (if_present == IfPresent::Refuse && fs::exists(to_path(target)))
      throw std::system_error(std::make_error_code(std::errc::file_exists));
    fs::rename(to_path(temporary.path()), to_path(target));
  } catch (const std::system_error& failure) {
    throw ErrorException(ErrorCode::FileFailed, "cannot write " + printable(target) + ": " + failure.code().message());
  }
  // Some file systems cannot sync a folder, and the file is complete either way.
  std::ignore = sync_to_disk(to_utf8(fs::absolute(to_path(target)).parent_path()));
}

}  // namespace mayfly::detail
