#pragma once

#include <atomic>
#include <optional>
#include <string>

namespace mayfly::tool {

/// What standard input has ready, which may be nothing; null at its end. Throws std::system_error.
std::optional<std::string> read_input();

/// Standard output, for a reader that may stall or go away.
class Output {
 public:
  /// While `interrupted` is set, what a stalled reader does not take is dropped.
  explicit Output(const std::atomic<bool>& interrupted);

  void print(const std::string& line);
  /// Also finds out whether the reader is still there.
  void flush();

  /// Nothing more can be printed.
  [[nodiscard]] bool closed() const { return closed_; }
  /// The errno that closed it. It is 0 if the reader just left, as `head` does.
  [[nodiscard]] int error() const { return error_; }

 private:
  const std::atomic<bool>& interrupted_;
  std::string buffer_;
  bool closed_ = false;
  int error_ = 0;
};

}  // namespace mayfly::tool
