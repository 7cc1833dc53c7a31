#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "replica/replica.h"
#include "schema/row.h"

namespace mayfly::detail {

/// What has happened to one table in this tick.
struct TableJournal {
  enum Flag : std::uint8_t { Added = 1, Written = 2, Removed = 4 };

  struct WrittenRow {
    std::uint32_t place;
    /// Where its columns from before the tick start in `old_columns`.
    std::uint32_t offset;
  };

  struct OldBlob {
    std::uint32_t place;
    std::uint32_t blob;
    std::string value;
  };

  [[nodiscard]] bool has(std::uint32_t place, Flag flag) const { return (flags[place] & flag) != 0; }

  /// By place.
  std::vector<std::uint8_t> flags;
  std::vector<std::uint32_t> added;
  /// Components removed on their own; the rows of a deleted entity go with it.
  std::vector<std::uint32_t> removed;
  /// Rows added in this tick are not listed here.
  std::vector<WrittenRow> written;
  std::vector<std::int64_t> old_columns;
  std::vector<OldBlob> old_blobs;
  std::vector<std::uint32_t> free_places;
  bool listed = false;
};

/// Makes every change to the server's replica, and remembers it until the tick has been sent.
class Journal {
 public:
  explicit Journal(Replica& replica) : replica_(replica), tables_(replica.tables().size()) {}

  std::uint64_t create_entity();
  /// Its rows stay readable until end_tick(), since clients are sent their last values.
  void delete_entity(std::uint64_t entity);
  RowRef add_row(std::uint64_t entity, std::uint32_t table);
  void remove_row(RowRef row);
  /// Takes the blobs out of `change`.
  void write(RowRef row, RowChange& change);

  [[nodiscard]] Replica& replica() const { return replica_; }
  [[nodiscard]] std::span<const std::uint64_t> created() const { return created_; }
  [[nodiscard]] std::span<const std::uint64_t> deleted() const { return deleted_; }
  [[nodiscard]] std::span<const std::uint32_t> changed_tables() const { return changed_tables_; }
  [[nodiscard]] TableJournal& table(std::uint32_t index) { return tables_[index]; }
  [[nodiscard]] bool removed(RowRef row) const { return tables_[row.table].has(row.place, TableJournal::Removed); }

  void end_tick();

 private:
  TableJournal& touch(std::uint32_t table);

  Replica& replica_;
  std::vector<TableJournal> tables_;
  std::vector<std::uint32_t> changed_tables_;
  std::vector<std::uint64_t> created_;
  std::vector<std::uint64_t> deleted_;
  std::vector<RowRef> dead_rows_;
  std::uint64_t last_entity_ = 0;
};

}  // namespace mayfly::detail
