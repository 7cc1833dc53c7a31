#pragma once

#include <array>
#include <csignal>
#include <filesystem>
#include <string>

#include "descriptor.h"

namespace mayfly::detail {

/// An empty file that is private to its owner, in a folder of its own beside the file that it is to become. The folder
/// is removed by the destructor, by a signal that ends the program or, after SIGKILL, by the next draft of that file.
///
/// SQLite cannot open a file that has no name, or that would do. It is for command-line tools, one at a time.
class TemporaryFile {
 public:
  /// Throws std::system_error.
  explicit TemporaryFile(const std::filesystem::path& target);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  /// It starts with the target's.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  static constexpr std::array ending_signals{SIGHUP, SIGINT, SIGTERM};

  static void remove_and_end(int signal);

  std::string folder_;
  std::string path_;
  /// Of the folder, which tells another process that the draft is in use.
  Descriptor lock_;
  std::array<void (*)(int), ending_signals.size()> earlier_handlers_{};
};

}  // namespace mayfly::detail
