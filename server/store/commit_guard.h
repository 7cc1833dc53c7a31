#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "database.h"
#include "last_commit.h"

namespace mayfly::detail {

/// The columns of a store's summary that say which commit it holds.
struct CommitStamp {
  /// 0 in a store from before there were any.
  std::uint64_t number = 0;
  /// A writer had it open, so its log may hold later commits.
  bool is_in_use = false;
  /// Of the checksums of all entities and components. It shows a row that is missing, or is from another commit.
  std::uint64_t row_sum = 0;
};

CommitStamp read_stamp(Database& database);
void write_stamp(Database& database, const CommitStamp& stamp);

/// Notices that a store has lost commits, and keeps the record by which it does. It throws StoreError.
class CommitGuard {
 public:
  /// Make it before the database is first read: that creates a log, and a running server's commits move on.
  explicit CommitGuard(StorePath path);

  [[nodiscard]] const StorePath& path() const { return path_; }
  [[nodiscard]] bool had_log() const { return had_log_; }

  /// What is lost, in words; empty if nothing is. A blank database has no tables.
  [[nodiscard]] std::string find_loss(Database& database, bool is_blank) const;
  /// Where ids must go on from, in a store that says `stored` and may be a backup or have lost commits.
  [[nodiscard]] std::uint64_t safe_last_id(std::uint64_t stored, bool has_loss) const;
  [[nodiscard]] std::uint64_t next_number(const CommitStamp& stamp) const;

  /// Call it before the first commit, so that a store which is in use never lacks the record.
  void begin_use(std::uint64_t number, std::uint64_t last_id);
  /// Call it once the commit is on disk.
  void record(Database& database, std::uint64_t number, std::uint64_t last_id);

 private:
  StorePath path_;
  bool had_log_;
  /// As it was found.
  std::optional<LastCommit> last_;
  LastCommitWriter writer_;
  bool is_file_marked_ = false;
};

}  // namespace mayfly::detail
