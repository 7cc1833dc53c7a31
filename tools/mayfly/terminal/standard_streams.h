#pragma once

#include <atomic>
#include <optional>
#include <string>

namespace mayfly::tool {

inline constexpr std::size_t stream_chunk_bytes = std::size_t{64} * 1024;

/// Returns the available input without blocking, which may be empty. Null at end of file. Throws std::system_error.
std::optional<std::string> read_input();

/// Standard output, for a reader that may stall or exit.
class Output {
 public:
  /// While `interrupted` is set, output that would block is dropped.
  explicit Output(const std::atomic<bool>& interrupted);

  void print(const std::string& line) {
    buffer_.append(line).push_back('\n');
    if (buffer_.size() >= stream_chunk_bytes) flush();
  }
  /// Also detects a closed pipe, though on Windows only when there is something to write.
  void flush();

  /// Nothing more can be printed.
  [[nodiscard]] bool closed() const { return closed_; }
  /// The errno of the failed write. 0 if the reader closed the pipe, as `head` does.
  [[nodiscard]] int error() const { return error_; }

 private:
  const std::atomic<bool>& interrupted_;
  std::string buffer_;
  bool closed_ = false;
  int error_ = 0;
};

}  // namespace mayfly::tool
