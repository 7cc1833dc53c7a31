#pragma once

#include <array>
#include <string>

namespace mayfly::detail {

inline constexpr const char* wal_suffix = "-wal";
inline constexpr const char* commit_suffix = ".commit";
/// The suffixes of all the files that a store may have.
inline constexpr std::array store_suffixes{"", wal_suffix, "-shm", "-journal", commit_suffix};

/// The paths of a store's files. Errors throw StoreError.
class StorePath {
 public:
  /// Rejects a path that is not a regular file, and a WAL whose database is missing.
  explicit StorePath(const std::string& path);

  /// Symbolic links are resolved first, as SQLite does.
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
