#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "registration.h"

// File operations that the standard library lacks. Paths are UTF-8, files are opened close-on-exec, and a failure sets
// errno.
namespace mayfly::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

/// Null on a failure.
OpenFile open_to_read(const std::string& path);
/// Null on a failure. Never truncates. A new file is accessible only to its owner.
OpenFile open_to_append(const std::string& path);
/// Null on a failure. Never truncates. A new file is accessible to those who can use the file `model`.
OpenFile open_to_overwrite(const std::string& path, const std::string& model);

enum class Readers : std::uint8_t { Owner, Anyone };
/// Null on a failure, as when the file exists.
OpenFile create_file(const std::string& path, Readers readers);

/// How many random characters the next two functions add to `start`.
inline constexpr std::size_t random_end_size = 6;
struct ScratchFile {
  /// Null on a failure.
  OpenFile file;
  /// By which this process can open it again.
  std::string path;
};
/// A private file that is gone once it has been closed, even by a crash.
ScratchFile create_scratch_file(const std::string& start);
/// Returns its path, which is empty on a failure.
std::string create_private_folder(const std::string& start);

// These two ignore errors, since the file may be absent or another user's, and not every file system has permissions.
void make_private(const std::string& path);
/// Makes a file private if every user may be able to read it. On Windows, where a new file has its folder's
/// permissions, it gets those of `model` instead, if they were set on purpose.
void restrict_unless_shared_on_purpose(const std::string& path, const std::string& model);

[[nodiscard]] bool seek(std::FILE* file, std::uint64_t offset);
[[nodiscard]] std::uint64_t size_of_file(std::FILE* file);
[[nodiscard]] std::chrono::system_clock::time_point modified_at(std::FILE* file);
[[nodiscard]] bool sync_to_disk(std::FILE* file);
/// For a file or a folder.
[[nodiscard]] bool sync_to_disk(const std::string& path);

/// Locks the file until it is closed. Returns false if another handle, in any process, holds the lock.
[[nodiscard]] bool try_lock(std::FILE* file);
/// Null if another handle holds the lock, or if the path is a link or no folder.
[[nodiscard]] Registration try_lock_folder(const std::string& path);
/// Whether `path` still names this file.
[[nodiscard]] bool is_at(std::FILE* file, const std::string& path);

/// Stops child processes from inheriting the socket.
void close_on_exec(std::intptr_t socket);

[[nodiscard]] bool is_terminal(std::FILE* file);
/// True if writing `size` bytes to standard error is certain not to block.
[[nodiscard]] bool standard_error_has_room(std::size_t size);
/// Bypasses stdio, so that a blocked write does not hold a lock that exit() needs.
void write_standard_error(std::string_view text);

}  // namespace mayfly::detail
