#include "row_updates.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {

RowBatch RowUpdates::batch(std::size_t index) const {
  const Extent& extent = batches_[index];
  const auto leaves_from = [this](std::size_t first, std::size_t count) {
    return ChangedLeaves{{leaves_.data() + first, count}, {masks_.data() + first, count}};
  };
  return {extent.table,
          {places_.data() + extent.first_place, extent.place_count},
          leaves_from(extent.first_leaf, extent.column_count),
          leaves_from(extent.first_leaf + extent.column_count, extent.blob_count),
          extent.echoes};
}

void RowUpdates::add(const RowBatch& batch) {
  const auto count = [](auto list) { return static_cast<std::uint32_t>(list.size()); };
  batches_.push_back({batch.table, count(batch.places), count(batch.columns.leaves), count(batch.blobs.leaves),
                      places_.size(), leaves_.size(), batch.echoes});
  places_.insert(places_.end(), batch.places.begin(), batch.places.end());
  for (const ChangedLeaves& changed : {batch.columns, batch.blobs}) {
    for (const std::uint32_t leaf : changed.leaves) leaves_.push_back(leaf);
    for (const std::uint64_t mask : changed.masks) masks_.push_back(mask);
  }
}

void RowUpdates::clear() {
  batches_.clear();
  places_.clear();
  leaves_.clear();
  masks_.clear();
}

void ChangedLeavesBuilder::add(std::uint32_t leaf, std::size_t row) {
  if (leaf >= masks_by_leaf_.size()) masks_by_leaf_.resize(leaf + 1);
  if (masks_by_leaf_[leaf] == 0) open_leaves_.push_back(leaf);
  masks_by_leaf_[leaf] |= std::uint64_t{1} << row;
}

ChangedLeaves ChangedLeavesBuilder::take() {
  leaves_.swap(open_leaves_);
  open_leaves_.clear();
  std::ranges::sort(leaves_);
  masks_.clear();
  for (const std::uint32_t leaf : leaves_) masks_.push_back(std::exchange(masks_by_leaf_[leaf], 0));
  return {leaves_, masks_};
}

void RowOverwriter::overwrite(Table& table, std::uint32_t place, std::span<const std::int64_t> columns, bool is_echo,
                              RowUpdates& updates) {
  drop_last_row_if_unchanged();
  if (places_.size() == RowBatch::capacity) flush(table, updates);
  const std::size_t row = places_.size();
  places_.push_back(place);
  if (is_echo) echoes_ |= std::uint64_t{1} << row;
  has_last_row_changed_ = false;
  const std::span<std::int64_t> old = table.columns(place);
  for (std::uint32_t column = 0; column < old.size(); ++column) {
    if (std::exchange(old[column], columns[column]) == columns[column]) continue;
    columns_.add(column, row);
    has_last_row_changed_ = true;
  }
}

void RowOverwriter::overwrite_blob(Table& table, std::uint32_t blob, std::string_view value) {
  std::string& old = table.blobs(places_.back())[blob];
  if (old == value) return;
  old = value;
  blobs_.add(blob, places_.size() - 1);
  has_last_row_changed_ = true;
}

void RowOverwriter::flush(const Table& table, RowUpdates& updates) {
  drop_last_row_if_unchanged();
  if (places_.empty()) return;
  updates.add({table.type().index, places_, columns_.take(), blobs_.take(), std::exchange(echoes_, 0)});
  places_.clear();
}

void RowOverwriter::drop_last_row_if_unchanged() {
  if (std::exchange(has_last_row_changed_, true)) return;
  places_.pop_back();
  echoes_ &= ~(std::uint64_t{1} << places_.size());
}

}  // namespace mayfly::detail
