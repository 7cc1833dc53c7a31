#pragma once

#include <string>

#include "base/registration.h"

namespace mayfly::detail {

/// An empty file, accessible only to its owner, in a new folder beside the target. The folder is removed by the
/// destructor, by a terminating signal or, after SIGKILL, by the next TemporaryFile for the same target.
///
/// An unnamed file would be simpler, but SQLite cannot open one. This class is for command-line tools, and only one
/// instance may exist at a time.
class TemporaryFile {
 public:
  /// Throws std::system_error.
  explicit TemporaryFile(const std::string& target);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  /// Starts with the target's path.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string folder_;
  std::string path_;
  /// A lock on the folder, which tells other processes that the file is in use.
  Registration lock_;
  Registration removal_on_signal_;
};

}  // namespace mayfly::detail
