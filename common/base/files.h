#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

// What the standard library cannot do with files. No child process inherits a file that is opened here. On a failure,
// errno says why.
namespace mayfly::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

/// Null on a failure.
OpenFile open_to_read(const std::string& path);
/// Null on a failure. It empties nothing, and a file that it makes is private to its owner.
OpenFile open_to_append(const std::string& path);

[[nodiscard]] bool seek(std::FILE* file, std::uint64_t offset);
[[nodiscard]] std::uint64_t size_of_file(std::FILE* file);

/// Locks the file until it is closed. False means that another has the lock, in this process or any other.
[[nodiscard]] bool try_lock(std::FILE* file);
/// Whether `path` still names this file.
[[nodiscard]] bool is_at(std::FILE* file, const std::string& path);

/// Keeps a socket from child processes.
void close_on_exec(std::intptr_t socket);

/// Whether standard error is sure to take `size` bytes without waiting.
[[nodiscard]] bool standard_error_has_room(std::size_t size);
/// Holds none of the C library's locks while it waits, since exit() needs them.
void write_standard_error(std::string_view text);

}  // namespace mayfly::detail
