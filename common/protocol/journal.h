#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mayfly/schema/row.h>
#include "authors.h"
#include "mayfly/core/removal_reason.h"
#include "replica.h"
#include "schema/quantiser.h"

namespace mayfly::detail {

/// The changes to one table in this tick.
struct TableJournal {
  enum Flag : std::uint8_t { Added = 1, Written = 2, Removed = 4 };

  struct AuthoredRow {
    std::uint32_t place;
    Authors authors;
  };

  struct OldBlob {
    std::uint32_t place;
    std::uint32_t blob;
    /// The position of this write within the tick.
    std::size_t order;
    std::string value;
  };

  [[nodiscard]] bool has(std::uint32_t place, Flag flag) const { return (flags[place] & flag) != 0; }

  /// By place.
  std::vector<std::uint8_t> flags;
  std::vector<std::uint32_t> added;
  /// Components removed individually. The rows of deleted entities are not listed.
  std::vector<std::uint32_t> removed;
  /// Rows added in this tick are not listed here, though they get the flag.
  BulkVector<WrittenRow> written;
  BulkVector<std::int64_t> old_columns;
  /// May list a row several times, and rows that have not changed.
  std::vector<AuthoredRow> authored;
  std::vector<OldBlob> old_blobs;
  std::vector<std::uint32_t> free_places;
  bool listed = false;
  /// Some row in `written` may be back at its old value.
  bool has_rewrites = false;
  /// If true, writing one of the table's rows touches the entity.
  bool watched = false;
};

/// Applies every change to the server's replica, and records it until the tick has been sent.
///
/// An entity is *touched* by anything that may alter who sees or writes it: its creation and deletion, gaining or
/// losing a component, a change of writer, and a write to a watched table.
class Journal {
 public:
  /// A counter that orders touches.
  using Stamp = std::uint64_t;

  explicit Journal(Replica& replica) : replica_(replica), tables_(replica.tables().size()) {}

  [[nodiscard]] std::uint64_t last_id() const { return last_id_; }
  /// Returns the first of `count` new ids.
  std::uint64_t take_ids(std::uint64_t count) { return std::exchange(last_id_, last_id_ + count) + 1; }

  /// The id must come from take_ids(), and no entity may have had it in this tick.
  void create_entity(std::uint64_t entity);
  /// The entity's rows stay readable until end_tick(), since clients are sent their last values.
  void delete_entity(std::uint64_t entity, RemovalReason reason);
  RowRef add_row(std::uint64_t entity, std::uint32_t table);
  void remove_row(RowRef row);
  // These undo the calls above, within the same tick, so that clients never see them.
  void retract_entity(std::uint32_t slot);
  void retract_row(RowRef row);
  void restore_row(RowRef row);
  /// For an entity that was created in this tick. The id is as for create_entity().
  void change_id(std::uint32_t slot, std::uint64_t entity);

  /// Moves the blobs out of `change`.
  void write(RowRef row, RowChange& change);
  [[nodiscard]] bool can_write_columns(std::uint32_t table) const;
  /// Overwrites every column of up to 64 rows of such a table. `columns` has a batch for each column.
  void write_columns(std::uint32_t table, std::span<const std::uint32_t> places,
                     const Quantiser::Batch<std::int64_t>* columns);
  /// Call it only once nothing more can be undone in this tick.
  void set_interval(RowRef row, RowInterval interval);
  void touch(std::uint32_t slot);
  /// Later touches are attributed to `authors`.
  void set_author(Authors authors) { author_ = authors; }
  /// Attributes this tick's writes to a row.
  void attribute(RowRef row, Authors authors);

  /// True if nothing has changed since the last tick.
  [[nodiscard]] bool is_blank() const { return touched_.empty() && changed_tables_.empty(); }
  [[nodiscard]] Replica& replica() const { return replica_; }
  /// Entity ids.
  [[nodiscard]] std::span<const std::uint64_t> created() const { return created_; }
  /// Entity slots.
  [[nodiscard]] std::span<const std::uint32_t> deleted() const { return deleted_; }
  /// Entity slots, without duplicates.
  [[nodiscard]] std::span<const std::uint32_t> touched() const { return touched_; }
  /// The rows whose interval has changed.
  [[nodiscard]] const std::set<RowRef>& retimed() const { return retimed_; }
  [[nodiscard]] std::span<const std::uint32_t> changed_tables() const { return changed_tables_; }
  [[nodiscard]] TableJournal& table(std::uint32_t index) { return tables_[index]; }

  /// Also finds entities deleted in this tick.
  [[nodiscard]] std::optional<std::uint32_t> slot_of(std::uint64_t entity) const;
  [[nodiscard]] Stamp stamp() const { return stamp_; }
  [[nodiscard]] Stamp stamp_of(std::uint32_t slot) const { return stamps_[slot].touched; }
  [[nodiscard]] bool is_touched(std::uint32_t slot) const { return stamps_[slot].touched > tick_start_; }
  [[nodiscard]] bool is_new(std::uint32_t slot) const { return stamps_[slot].created > tick_start_; }
  /// Who has touched the entity in this tick.
  [[nodiscard]] Authors touched_by(std::uint32_t slot) const { return is_touched(slot) ? stamps_[slot].authors : 0; }
  /// True if the entity was deleted in this tick but remains in the store.
  [[nodiscard]] bool is_unloaded(std::uint32_t slot) const { return removal_of(slot) == RemovalReason::Unloaded; }
  /// For an entity that was deleted in this tick. Only another server's can be OutOfView.
  [[nodiscard]] RemovalReason removal_of(std::uint32_t slot) const {
    const auto found = reasons_.find(slot);
    return found != reasons_.end() ? found->second : RemovalReason::Deleted;
  }
  [[nodiscard]] bool added(RowRef row) const { return tables_[row.table].has(row.place, TableJournal::Added); }
  /// True if the row was removed individually, not with its entity.
  [[nodiscard]] bool removed(RowRef row) const { return tables_[row.table].has(row.place, TableJournal::Removed); }

  /// True unless the row or its entity has been removed.
  [[nodiscard]] bool is_there(RowRef row) const {
    return !removed(row) && !replica_.record(replica_.info(row).slot).detached;
  }

  /// Visits an entity's rows, and then those that were removed from it in this tick.
  template <class Visit>
  void each_row(std::uint32_t slot, Visit visit) const {
    for (const RowRef row : replica_.record(slot).rows) visit(row);
    if (removed_rows_.empty()) return;
    for (auto [next, last] = removed_rows_.equal_range(slot); next != last; ++next) visit(next->second);
  }

  void end_tick();

 private:
  struct Stamps {
    Stamp created = 0;
    Stamp touched = 0;
    Authors authors = 0;
  };

  TableJournal& open(std::uint32_t table);

  Replica& replica_;
  std::vector<TableJournal> tables_;
  std::vector<std::uint32_t> changed_tables_;
  std::vector<std::uint64_t> created_;
  std::vector<std::uint32_t> deleted_;
  /// Those other than Deleted, by slot.
  std::map<std::uint32_t, RemovalReason> reasons_;
  FlatMap<std::uint64_t, std::uint32_t> deleted_slots_;
  std::multimap<std::uint32_t, RowRef> removed_rows_;
  std::set<RowRef> retimed_;
  std::vector<std::uint32_t> touched_;
  std::vector<Stamps> stamps_;
  Stamp stamp_ = 0;
  Stamp tick_start_ = 0;
  Authors author_ = server_itself;
  std::uint64_t last_id_ = 0;
};

}  // namespace mayfly::detail
