#include "tick_changes.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "blob_change.h"

namespace mayfly::detail {

void TableChanges::encode(Table& table, TableJournal& journal) {
  describe_blobs(table, journal);
  if (!std::ranges::is_sorted(journal.written, {}, &TableJournal::WrittenRow::place)) {
    std::ranges::sort(journal.written, {}, &TableJournal::WrittenRow::place);
  }
  change_by_place_.resize(table.place_count(), unchanged);

  rows_.resize(journal.written.size());
  const std::size_t width = table.column_count();
  const std::int64_t* const cells = table.cells();
  const std::int64_t* const old_columns = journal.old_columns.data();
  const int blob_count = blob_changes_.size();
  std::uint32_t count = 0;
  int blob = 0;
  first_blob_.assign(1, 0);
  for (const auto [place, offset] : journal.written) {
    const std::int64_t* const before = old_columns + offset;
    bool changed = std::mismatch(before, before + width, cells + place * width * 2).first != before + width;
    for (; blob < blob_count && blob_changes_[blob].place() == place; ++blob) changed = true;
    if (!changed) continue;
    change_by_place_[place] = count;
    rows_[count++] = {place, before};
    if (blob_count != 0) first_blob_.push_back(blob);
  }
  rows_.resize(count);
  if (!rows_.empty()) block_.encode(table, rows_);
}

void TableChanges::clear() {
  for (const ChangedRow& row : rows_) change_by_place_[row.place] = unchanged;
  rows_.clear();
  blob_changes_.Clear();
}

void TableChanges::describe_blobs(Table& table, TableJournal& journal) {
  using OldBlob = TableJournal::OldBlob;
  // A blob that was written twice is compared with the first of its old values.
  std::ranges::sort(journal.old_blobs, {},
                    [](const OldBlob& old) { return std::tuple(old.place, old.blob, old.order); });
  const auto repeats =
      std::ranges::unique(journal.old_blobs, {}, [](const OldBlob& old) { return std::pair(old.place, old.blob); });
  journal.old_blobs.erase(repeats.begin(), repeats.end());

  for (const OldBlob& old : journal.old_blobs) {
    wire::BlobChange& change = *blob_changes_.Add();
    change.set_place(old.place);
    change.set_blob(old.blob);
    if (!describe_change(table.type().blobs[old.blob], old.value, table.blobs(old.place)[old.blob], change)) {
      blob_changes_.RemoveLast();
    }
  }
}

void TickChanges::encode() {
  for (const std::uint32_t index : journal_.changed_tables()) {
    tables_[index].encode(journal_.replica().table(index), journal_.table(index));
  }
}

void TickChanges::clear() {
  for (const std::uint32_t index : journal_.changed_tables()) tables_[index].clear();
}

}  // namespace mayfly::detail
