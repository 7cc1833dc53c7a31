#include "commit_guard.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {
namespace {

/// Used when the extent of a loss is unknown. At a million entities a second, a server would need 11 days to use these.
constexpr std::uint64_t ids_skipped_after_unknown_loss = 1'000'000'000'000;

bool has_stamp(SqliteDatabase& database) {
  return database.number("SELECT count(*) FROM pragma_table_info('summary') WHERE name = 'commit_number'") != 0;
}

/// Whether the database is in WAL mode. A backup is not, until a server opens it.
bool uses_log(SqliteDatabase& database) {
  Database::Rows mode = database.query("PRAGMA journal_mode");
  return mode.next() && mode.bytes(0) == "wal";
}

}  // namespace

CommitStamp read_stamp(SqliteDatabase& database) {
  if (!has_stamp(database)) return {};
  Database::Rows row = database.query("SELECT commit_number, in_use, row_sum FROM summary");
  return row.next() ? CommitStamp{row.number(0), row.number(1) != 0, row.number(2)} : CommitStamp{};
}

void write_stamp(SqliteDatabase& database, const CommitStamp& stamp) {
  if (!has_stamp(database)) {
    for (const std::string column : {"commit_number", "in_use", "row_sum"})
      database.run_script("ALTER TABLE summary ADD COLUMN " + column + " INTEGER NOT NULL DEFAULT 0");
  }
  database.run("UPDATE summary SET commit_number = ?, in_use = ?, row_sum = ?", stamp.number,
               std::uint64_t{stamp.is_in_use ? 1U : 0U}, stamp.row_sum);
}

CommitGuard::CommitGuard(StorePath path)
    : path_(std::move(path)), had_log_(path_.has(wal_suffix)), last_(read_last_commit(path_)) {}

std::string CommitGuard::find_loss(SqliteDatabase& database, bool is_blank) const {
  if (last_ && last_->is_damaged) return "its .commit file is damaged, so it may have lost its last commits";
  // A store's tables are created before it enters WAL mode, except in stores made by earlier releases.
  if (is_blank) return last_ || uses_log(database) ? "it is empty, though it has been used" : "";
  if (!uses_log(database)) return {};
  const CommitStamp stamp = read_stamp(database);
  // Check for the .commit file again: a server may have opened the store since the constructor looked.
  if (!last_ && (!stamp.is_in_use || path_.has(commit_suffix))) return {};
  if (!last_) {
    return had_log_ ? "it was not closed, and its .commit file is missing, so its -wal file may lack commits"
                    : "it was not closed, and its -wal and .commit files are missing";
  }
  const bool is_restored = !stamp.is_in_use && last_->is_file_marked;
  if (is_restored || stamp.number >= last_->number) return {};
  return "it ends at commit " + std::to_string(stamp.number) + " of " + std::to_string(last_->number) +
         ", since its -wal file is " + (had_log_ ? "damaged" : "missing");
}

std::uint64_t CommitGuard::safe_last_id(std::uint64_t stored, bool has_loss) const {
  if (last_ && !last_->is_damaged) return std::max(stored, last_->last_id);
  return has_loss ? stored + ids_skipped_after_unknown_loss : stored;
}

std::uint64_t CommitGuard::next_number(const CommitStamp& stamp) const {
  return std::max(stamp.number, last_ ? last_->number : 0) + 1;
}

void CommitGuard::begin_use(std::uint64_t number, std::uint64_t last_id) {
  if (!last_) writer_.write(path_, {number, last_id, /*is_file_marked=*/false});
}

void CommitGuard::record(SqliteDatabase& database, std::uint64_t number, std::uint64_t last_id) {
  writer_.write(path_, {number, last_id, is_file_marked_});
  // A reader can block the checkpoint, which is then retried at the next commit.
  if (is_file_marked_ || !database.try_checkpoint()) return;
  is_file_marked_ = true;
  writer_.write(path_, {number, last_id, is_file_marked_});
}

}  // namespace mayfly::detail
