#include "tick_changes.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>

#include "blob_change.h"

namespace mayfly::detail {

void TableChanges::encode(Table& table, TableJournal& journal) {
  journal_ = &journal;
  describe_blobs(table, journal);
  sort_by_place(journal.written, table.place_count());
  if (journal.has_rewrites) drop_unchanged_rows(table, journal);
  rows_ = journal.written;
  if (!rows_.empty()) block_.encode(table, rows_, journal.old_columns.data());
}

void TableChanges::clear() {
  if (indexing_.has_run()) {
    for (const WrittenRow row : rows_) change_by_place_[row.place] = unchanged;
  }
  indexing_.reset();
  rows_ = {};
  blob_changes_.Clear();
}

// Systems write in their own order, so a large list is radix-sorted.
void TableChanges::sort_by_place(BulkVector<WrittenRow>& rows, std::uint32_t place_count) {
  constexpr unsigned digit_bits = 8;
  constexpr std::uint32_t digit_count = 1U << digit_bits;
  if (std::ranges::is_sorted(rows, {}, &WrittenRow::place)) return;
  if (rows.size() < digit_count / 4) return void(std::ranges::sort(rows, {}, &WrittenRow::place));
  for (unsigned shift = 0; (place_count - 1) >> shift != 0; shift += digit_bits) {
    std::array<std::uint32_t, digit_count> starts{};
    for (const WrittenRow row : rows) ++starts[(row.place >> shift) % digit_count];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    sorted_.resize(rows.size());
    for (const WrittenRow row : rows) sorted_[starts[(row.place >> shift) % digit_count]++] = row;
    rows.swap(sorted_);
  }
}

// A row that was written twice may be back at its old value.
void TableChanges::drop_unchanged_rows(Table& table, TableJournal& journal) {
  const std::size_t width = table.column_count();
  const std::int64_t* const cells = table.cells();
  const std::int64_t* const old_columns = journal.old_columns.data();
  const int blob_count = blob_changes_.size();
  WrittenRow* kept = journal.written.data();
  int blob = 0;
  first_blob_.assign(1, 0);
  for (const WrittenRow row : journal.written) {
    const std::int64_t* const before = old_columns + row.offset;
    bool changed = std::mismatch(before, before + width, cells + row.place * width * 2).first != before + width;
    for (; blob < blob_count && blob_changes_[blob].place() == row.place; ++blob) changed = true;
    if (changed) {
      *kept++ = row;
      if (blob_count != 0) first_blob_.push_back(blob);
    } else {
      journal.flags[row.place] &= ~TableJournal::Written;
    }
  }
  journal.written.resize(static_cast<std::size_t>(kept - journal.written.data()));
}

void TableChanges::build_index() const {
  change_by_place_.resize(journal_->flags.size(), unchanged);
  for (std::uint32_t change = 0; change < rows_.size(); ++change) change_by_place_[rows_[change].place] = change;
  if (!rows_.empty()) block_.narrow();
  authors_.assign(journal_->authored.empty() ? 0 : rows_.size(), 0);
  for (const auto [place, authors] : journal_->authored) {
    if (change_by_place_[place] != unchanged) authors_[change_by_place_[place]] |= authors;
  }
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
    if (!describe_change(table.type().blobs[old.blob], old.value, table.blobs(old.place)[old.blob], BlobBase::Same,
                         change)) {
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
