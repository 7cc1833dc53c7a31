#include "replica/journal.h"

#include <cassert>
#include <utility>

#include "mayfly/core/usage_error.h"

namespace mayfly::detail {

std::uint64_t Journal::create_entity() {
  [[maybe_unused]] const bool added = replica_.add_entity(++last_entity_);
  assert(added);
  created_.push_back(last_entity_);
  return last_entity_;
}

void Journal::delete_entity(std::uint64_t entity) {
  const std::vector<RowRef> rows = replica_.detach_entity(entity);
  dead_rows_.insert(dead_rows_.end(), rows.begin(), rows.end());
  deleted_.push_back(entity);
}

RowRef Journal::add_row(std::uint64_t entity, std::uint32_t table) {
  TableJournal& journal = touch(table);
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
  return row;
}

void Journal::remove_row(RowRef row) {
  TableJournal& journal = touch(row.table);
  journal.flags[row.place] |= TableJournal::Removed;
  journal.removed.push_back(row.place);
  replica_.detach_row(row);
  dead_rows_.push_back(row);
}

void Journal::write(RowRef row, RowChange& change) {
  if (change.leaves().empty()) return;
  TableJournal& journal = touch(row.table);
  Table& table = replica_.table(row.table);
  const std::span<std::int64_t> columns = table.columns(row.place);

  const bool is_new = journal.has(row.place, TableJournal::Added);
  if (!is_new && !journal.has(row.place, TableJournal::Written)) {
    journal.flags[row.place] |= TableJournal::Written;
    journal.written.push_back({row.place, static_cast<std::uint32_t>(journal.old_columns.size())});
    for (const std::int64_t column : columns) journal.old_columns.push_back(column);
  }
  for (const std::uint32_t column : change.columns) columns[column] = change.values.columns[column];
  for (const std::uint32_t blob : change.blobs) {
    std::string old = std::exchange(table.blobs(row.place)[blob], std::move(change.values.blobs[blob]));
    if (!is_new) journal.old_blobs.push_back({row.place, blob, std::move(old)});
  }
}

void Journal::end_tick() {
  for (const std::uint32_t index : changed_tables_) {
    TableJournal& journal = tables_[index];
    for (const std::uint32_t place : journal.added) journal.flags[place] = 0;
    for (const std::uint32_t place : journal.removed) journal.flags[place] = 0;
    for (const TableJournal::WrittenRow row : journal.written) journal.flags[row.place] = 0;
    journal.added.clear();
    journal.removed.clear();
    journal.written.clear();
    journal.old_columns.clear();
    journal.old_blobs.clear();
    journal.listed = false;
  }
  for (const RowRef row : dead_rows_) {
    replica_.vacate(row);
    tables_[row.table].free_places.push_back(row.place);
  }
  changed_tables_.clear();
  created_.clear();
  deleted_.clear();
  dead_rows_.clear();
}

TableJournal& Journal::touch(std::uint32_t table) {
  if (!std::exchange(tables_[table].listed, true)) changed_tables_.push_back(table);
  return tables_[table];
}

}  // namespace mayfly::detail
