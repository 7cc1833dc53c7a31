#include "journal.h"

#include <algorithm>
#include <cassert>
#include <ranges>
#include <utility>

#include "column_count.h"
#include "mayfly/core/compiler.h"
#include "mayfly/core/usage_error.h"

namespace mayfly::detail {

namespace {

/// The value must be present. It is usually near the end.
template <class T>
void erase_last(std::vector<T>& values, T value) {
  values.erase(std::prev(std::find(values.rbegin(), values.rend(), value).base()));
}

}  // namespace

void Journal::create_entity(std::uint64_t entity) {
  [[maybe_unused]] const bool added = replica_.add_entity(entity);
  assert(added);
  created_.push_back(entity);
  stamps_.resize(replica_.slot_count());
  const std::uint32_t slot = replica_.entities().at(entity);
  touch(slot);
  stamps_[slot].created = stamp_;
}

void Journal::delete_entity(std::uint64_t entity, RemovalReason reason) {
  const std::uint32_t slot = replica_.detach_entity(entity);
  deleted_.push_back(slot);
  if (reason != RemovalReason::Deleted) reasons_[slot] = reason;
  deleted_slots_[entity] = slot;
  touch(slot);
}

RowRef Journal::add_row(std::uint64_t entity, std::uint32_t table) {
  TableJournal& journal = open(table);
  if (journal.free_places.empty()) {
    if (journal.flags.size() == Table::max_places) {
      misuse({"a world holds at most ", std::to_string(Table::max_places), " of ", replica_.table(table).type().name});
    }
    journal.free_places.push_back(static_cast<std::uint32_t>(journal.flags.size()));
    journal.flags.push_back(0);
  }
  const RowRef row{table, journal.free_places.back()};
  journal.free_places.pop_back();
  journal.flags[row.place] = TableJournal::Added;
  journal.added.push_back(row.place);
  [[maybe_unused]] const bool added = replica_.add_row(entity, row);
  assert(added);
  touch(replica_.info(row).slot);
  return row;
}

void Journal::remove_row(RowRef row) {
  TableJournal& journal = open(row.table);
  journal.flags[row.place] |= TableJournal::Removed;
  journal.removed.push_back(row.place);
  replica_.detach_row(row);
  removed_rows_.emplace(replica_.info(row).slot, row);
  touch(replica_.info(row).slot);
}

void Journal::retract_entity(std::uint32_t slot) {
  const EntityRecord& record = replica_.record(slot);
  for (auto [removed, end] = removed_rows_.equal_range(slot); removed != end;) retract_row((removed++)->second);
  while (!record.rows.empty()) retract_row(record.rows.back());
  erase_last(created_, record.id);
  erase_last(touched_, slot);
  stamps_[slot] = {};
  replica_.vacate_slot(replica_.detach_entity(record.id));
}

void Journal::retract_row(RowRef row) {
  if (removed(row)) restore_row(row);
  TableJournal& journal = tables_[row.table];
  erase_last(journal.added, row.place);
  journal.flags[row.place] = 0;
  journal.free_places.push_back(row.place);
  touch(replica_.info(row).slot);
  replica_.detach_row(row);
  replica_.vacate(row);
}

void Journal::restore_row(RowRef row) {
  TableJournal& journal = tables_[row.table];
  const std::uint32_t slot = replica_.info(row).slot;
  journal.flags[row.place] &= ~TableJournal::Removed;
  erase_last(journal.removed, row.place);
  const auto [first, last] = removed_rows_.equal_range(slot);
  removed_rows_.erase(std::find_if(first, last, [row](const auto& entry) { return entry.second == row; }));
  replica_.reattach_row(row);
  touch(slot);
}

void Journal::change_id(std::uint32_t slot, std::uint64_t entity) {
  *std::ranges::find(std::views::reverse(created_), replica_.record(slot).id) = entity;
  each_row(slot, [&](RowRef row) { replica_.info(row).entity = entity; });
  replica_.change_id(slot, entity);
}

void Journal::write(RowRef row, RowChange& change) {
  if (change.leaves().empty()) return;
  TableJournal& journal = open(row.table);
  Table& table = replica_.table(row.table);
  const std::span<std::int64_t> columns = table.columns(row.place);

  if (journal.watched) touch(table.info(row.place).slot);

  const bool is_new = journal.has(row.place, TableJournal::Added);
  if (!is_new && !journal.has(row.place, TableJournal::Written)) {
    journal.written.push_back({row.place, static_cast<std::uint32_t>(journal.old_columns.size())});
    for (const std::int64_t column : columns) journal.old_columns.push_back(column);
  }
  journal.flags[row.place] |= TableJournal::Written;
  journal.has_rewrites = true;
  for (const std::uint32_t column : change.columns) columns[column] = change.values.columns[column];
  for (const std::uint32_t blob : change.blobs) {
    std::string old = std::exchange(table.blobs(row.place)[blob], std::move(change.values.blobs[blob]));
    if (!is_new) journal.old_blobs.push_back({row.place, blob, journal.old_blobs.size(), std::move(old)});
  }
}

bool Journal::can_write_columns(std::uint32_t table) const {
  return replica_.table(table).type().blobs.empty() && !tables_[table].watched;
}

void Journal::write_columns(std::uint32_t table, std::span<const std::uint32_t> places,
                            const Quantiser::Batch<std::int64_t>* columns) {
  Table& rows = replica_.table(table);
  TableJournal& journal = tables_[table];
  // Make room for every row, and trim afterwards.
  const std::size_t first = journal.written.size();
  journal.written.resize(first + places.size());
  journal.old_columns.resize(journal.written.size() * rows.column_count());
  std::size_t end = first;
  with_column_count(rows.column_count(), [&, places, columns](auto column_count) {
    const std::size_t width = column_count;
    std::int64_t* const cells = rows.cells();
    std::uint8_t* const flags = journal.flags.data();
    WrittenRow* written = journal.written.data() + first;
    std::int64_t* const old_columns = journal.old_columns.data();
    std::size_t offset = first * width;
    for (std::size_t index = 0; index < places.size(); ++index) {
      const std::uint32_t place = places[index];
      std::int64_t* const row = cells + place * width * 2;
      std::int64_t difference = 0;
      MAYFLY_UNROLL_3
      for (std::size_t column = 0; column < width; ++column) {
        const std::int64_t value = columns[column][index];
        difference |= value ^ (old_columns[offset + column] = std::exchange(row[column], value));
      }
      if (difference == 0) continue;
      if ((flags[place] & (TableJournal::Added | TableJournal::Written)) == 0) [[likely]] {
        *written++ = {place, static_cast<std::uint32_t>(std::exchange(offset, offset + width))};
      } else {
        journal.has_rewrites = true;
      }
      flags[place] |= TableJournal::Written;
    }
    end = static_cast<std::size_t>(written - journal.written.data());
  });
  journal.written.resize(end);
  journal.old_columns.resize(end * rows.column_count());
  if (end != first) open(table);
}

void Journal::attribute(RowRef row, Authors authors) {
  TableJournal& journal = open(row.table);
  journal.authored.push_back({row.place, authors});

  if (!journal.watched) return;
  const std::uint32_t slot = replica_.info(row).slot;
  if (is_touched(slot)) stamps_[slot].authors |= authors;
}

void Journal::set_interval(RowRef row, RowInterval interval) {
  if (std::exchange(replica_.info(row).interval, interval) == interval) return;
  retimed_.insert(row);
  touch(replica_.info(row).slot);
}

void Journal::touch(std::uint32_t slot) {
  stamps_[slot].authors = touched_by(slot) | author_;
  if (!is_touched(slot)) touched_.push_back(slot);
  stamps_[slot].touched = ++stamp_;
}

std::optional<std::uint32_t> Journal::slot_of(std::uint64_t entity) const {
  const auto deleted = deleted_slots_.find(entity);
  return deleted != deleted_slots_.end() ? deleted->second : replica_.slot_of(entity);
}

void Journal::end_tick() {
  for (const std::uint32_t index : changed_tables_) {
    TableJournal& journal = tables_[index];
    for (const std::uint32_t place : journal.added) journal.flags[place] = 0;
    for (const std::uint32_t place : journal.removed) journal.flags[place] = 0;
    std::uint8_t* const flags = journal.flags.data();
    for (const WrittenRow row : journal.written) flags[row.place] = 0;
    journal.added.clear();
    journal.removed.clear();
    journal.written.clear();
    journal.old_columns.clear();
    journal.authored.clear();
    journal.old_blobs.clear();
    journal.listed = journal.has_rewrites = false;
  }
  for (const auto& [slot, row] : removed_rows_) {
    replica_.vacate(row);
    tables_[row.table].free_places.push_back(row.place);
  }
  for (const std::uint32_t slot : deleted_) {
    for (const RowRef row : replica_.record(slot).rows) tables_[row.table].free_places.push_back(row.place);
    deleted_slots_.erase(replica_.record(slot).id);
    replica_.vacate_slot(slot);
  }
  changed_tables_.clear();
  created_.clear();
  deleted_.clear();
  reasons_.clear();
  removed_rows_.clear();
  retimed_.clear();
  touched_.clear();
  tick_start_ = stamp_;
}

TableJournal& Journal::open(std::uint32_t table) {
  if (!std::exchange(tables_[table].listed, true)) changed_tables_.push_back(table);
  return tables_[table];
}

}  // namespace mayfly::detail
