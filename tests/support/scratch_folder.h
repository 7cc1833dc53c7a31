#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "base/files.h"
#include "base/paths.h"

namespace mayfly::test {

/// A temporary folder, which is the working directory while this object lives, so that messages have short paths.
class ScratchFolder {
 public:
  ScratchFolder() {
    folder_ = detail::to_path(
        detail::create_private_folder(detail::to_utf8(std::filesystem::temp_directory_path() / "mayfly-")));
    std::filesystem::current_path(folder_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::filesystem::current_path(previous_);
    std::filesystem::remove_all(folder_);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }

  /// Returns `name`.
  std::string write(const std::string& name, const std::string& bytes) const {
    std::filesystem::create_directories((folder_ / detail::to_path(name)).parent_path());
    std::ofstream(folder_ / detail::to_path(name), std::ios::binary) << bytes;
    return name;
  }

  static std::string read(const std::filesystem::path& name) {
    std::ifstream file(name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  /// `declarations` start on line 2, in the package `game` and with Mayfly's options imported.
  std::string write_proto(const std::string& name, const std::string& declarations) const {
    return write(name, "syntax = 'proto3'; package game; import 'mayfly/options.proto';\n" + declarations);
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::filesystem::path folder_;
};

}  // namespace mayfly::test
