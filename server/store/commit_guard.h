#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "last_commit.h"
#include "sqlite_database.h"

namespace mayfly::detail {

/// The columns of the summary table that identify the store's last commit.
struct CommitStamp {
  /// 0 in a store written by a release that did not number commits.
  std::uint64_t number = 0;
  /// A writer had the store open, so the WAL may hold later commits.
  bool is_in_use = false;
  /// The sum of the checksums of all entity and component rows. It detects a missing row, or one from another commit.
  std::uint64_t row_sum = 0;
};

CommitStamp read_stamp(SqliteDatabase& database);
void write_stamp(SqliteDatabase& database, const CommitStamp& stamp);

/// Detects lost commits, and maintains the .commit file that makes this possible. Throws StoreError.
class CommitGuard {
 public:
  /// Construct this before the first read of the database. A read creates a WAL file, and a running server could
  /// meanwhile commit past the state that was read.
  explicit CommitGuard(StorePath path);

  [[nodiscard]] const StorePath& path() const { return path_; }
  [[nodiscard]] bool had_log() const { return had_log_; }

  /// Describes the loss, or returns an empty string if there is none. `is_blank` means that there are no tables.
  [[nodiscard]] std::string find_loss(SqliteDatabase& database, bool is_blank) const;
  /// The last id to treat as used. `stored` may be too low if the store is a restored backup or has lost commits.
  [[nodiscard]] std::uint64_t safe_last_id(std::uint64_t stored, bool has_loss) const;
  [[nodiscard]] std::uint64_t next_number(const CommitStamp& stamp) const;

  /// Call before the first commit, so that a store marked as in use always has a .commit file.
  void begin_use(std::uint64_t number, std::uint64_t last_id);
  /// Call once the commit is on disk.
  void record(SqliteDatabase& database, std::uint64_t number, std::uint64_t last_id);

 private:
  StorePath path_;
  bool had_log_;
  /// The .commit file as it was at construction.
  std::optional<LastCommit> last_;
  LastCommitWriter writer_;
  bool is_file_marked_ = false;
};

}  // namespace mayfly::detail
