#include "capture_path.h"

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/paths.h"
#include "base/printable.h"
#include "base/time_stamp.h"
#include "capture_error.h"
#include "container.h"

namespace mayfly::detail {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_path(const std::string& path, const std::string& cause) {
  throw CaptureError(ErrorCode::FileFailed, "cannot write " + printable(path) + ": " + cause);
}

OpenFile expect_open(OpenFile file, const std::string& path) {
  if (!file) refuse_path(path, std::generic_category().message(errno));
  return file;
}

void lock_capture(const OpenFile& file, const std::string& path) {
  if (!try_lock(file.get())) refuse_path(path, "another capture is being written to it");
}

void require_capture(const std::string& path) {
  const std::string lead = lead_of_any_version();
  std::string start(lead.size(), '\0');
  start.resize(std::fread(start.data(), 1, start.size(), expect_open(open_to_read(path), path).get()));
  if (!lead.starts_with(start)) refuse_path(path, "it exists and is not a capture, so it is left as it is");
}

/// Adds the file's modification time to its name. For a symlink, the target is renamed and the link stays.
std::string rename_earlier(const std::string& path, std::chrono::system_clock::time_point time) {
  try {
    const fs::path earlier = fs::is_symlink(to_path(path)) ? fs::canonical(to_path(path)) : to_path(path);
    for (;; time += std::chrono::milliseconds{1}) {
      fs::path name = earlier.parent_path() / earlier.stem();
      name += "-" + time_stamp(time);
      name += earlier.extension();
      if (fs::exists(fs::symlink_status(name))) continue;
      fs::rename(earlier, name);
      return to_utf8(name);
    }
  } catch (const fs::filesystem_error& failure) {
    refuse_path(path, "the capture that is there cannot be renamed: " + failure.code().message());
  }
}

}  // namespace

void require_replaceable(const std::string& path) {
  // Reading a pipe or a device would consume its data.
  if (std::error_code absent; !fs::is_regular_file(to_path(path), absent)) return;
  require_capture(path);
  lock_capture(expect_open(open_to_read(path), path), path);
}

ClaimedPath claim_capture_path(const std::string& path) {
  std::string earlier;
  while (true) {
    OpenFile file = expect_open(open_to_append(path), path);
    std::error_code ignored;
    if (!fs::is_regular_file(to_path(path), ignored)) return {std::move(file)};
    lock_capture(file, path);
    // Another process may have renamed the file before this one got the lock.
    if (!is_at(file.get(), path)) continue;
    if (size_of_file(file.get()) == 0) {
      // An existing empty file may have wider permissions.
      make_private(path);
      return {std::move(file), earlier};
    }
    require_capture(path);
    earlier = rename_earlier(path, modified_at(file.get()));
  }
}

}  // namespace mayfly::detail
