#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

// File operations that the standard library lacks. Files are opened close-on-exec. A failure sets errno.
namespace mayfly::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

/// Null on a failure.
OpenFile open_to_read(const std::string& path);
/// Null on a failure. Never truncates. A new file is accessible only to its owner.
OpenFile open_to_append(const std::string& path);

[[nodiscard]] bool seek(std::FILE* file, std::uint64_t offset);
[[nodiscard]] std::uint64_t size_of_file(std::FILE* file);

/// Locks the file until it is closed. Returns false if another handle, in any process, holds the lock.
[[nodiscard]] bool try_lock(std::FILE* file);
/// Whether `path` still names this file.
[[nodiscard]] bool is_at(std::FILE* file, const std::string& path);

/// Stops child processes from inheriting the socket.
void close_on_exec(std::intptr_t socket);

/// True if writing `size` bytes to standard error is certain not to block.
[[nodiscard]] bool standard_error_has_room(std::size_t size);
/// Bypasses stdio, so that a blocked write does not hold a lock that exit() needs.
void write_standard_error(std::string_view text);

}  // namespace mayfly::detail
