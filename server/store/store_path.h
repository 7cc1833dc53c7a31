#pragma once

#include <array>
#include <string>

namespace mayfly::detail {

inline constexpr const char* log_ending = "-wal";
inline constexpr const char* last_commit_ending = ".commit";
/// Of all the files that a store may have.
inline constexpr std::array store_endings{"", log_ending, "-shm", "-journal", last_commit_ending};

/// Where a store's files are. It throws StoreError.
class StorePath {
 public:
  /// Refuses what cannot be a store, and a log whose store is gone.
  explicit StorePath(const std::string& path);

  /// Beside the file that any link leads to, as SQLite has it.
  [[nodiscard]] std::string file(const char* ending = "") const { return real_ + ending; }
  [[nodiscard]] bool has(const char* ending) const;
  /// Safe to print.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  std::string name_;
  std::string real_;
};

}  // namespace mayfly::detail
