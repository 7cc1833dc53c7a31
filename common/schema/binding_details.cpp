// The part of Binding that fills in the details of an update.
#include <algorithm>

#include "binding.h"
#include "blob_diff.h"

namespace mayfly::detail {

bool any_changed(std::span<const std::size_t> offsets, const std::uint64_t* changed, std::size_t offset,
                 std::size_t size) {
  for (auto bit = static_cast<std::size_t>(std::ranges::lower_bound(offsets, offset) - offsets.begin());
       bit < offsets.size() && offsets[bit] < offset + size; ++bit) {
    if ((changed[bit / 64] >> bit % 64 & 1U) != 0) return true;
  }
  return false;
}

std::vector<std::string> Binding::encode_lists(Leaves leaves, const void* value) const {
  std::vector<std::string> lists;
  for (const std::uint32_t blob : leaves.blobs) {
    if (blobs_[blob].is_bound() && blobs_[blob].is_list()) lists.push_back(blobs_[blob].encode(value));
  }
  return lists;
}

// The lists are encoded from the struct, since that is what the game last saw, whatever rows came meanwhile.
ListEdits Binding::list_edits(Leaves leaves, std::span<const std::string> before, const void* value) const {
  ListEdits edits;
  for (const std::uint32_t blob : leaves.blobs) {
    if (!blobs_[blob].is_bound() || !blobs_[blob].is_list()) continue;
    edits.emplace_back(blobs_[blob].offset(),
                       diff_list(layout_->blobs[blob], before[edits.size()], blobs_[blob].encode(value)));
  }
  return edits;
}

std::optional<std::uint32_t> Binding::field_bit(std::uint32_t column) const {
  if (columns_[column].kind == ColumnBinding::Kind::Missing) return std::nullopt;
  return bit_at(columns_[column].offset);
}

void Binding::mark_fields(Leaves leaves, std::uint64_t* changed_fields) const {
  const auto mark = [changed_fields](std::uint32_t bit) { changed_fields[bit / 64] |= std::uint64_t{1} << bit % 64; };
  for (const std::uint32_t column : leaves.columns) {
    if (const std::optional<std::uint32_t> bit = field_bit(column)) mark(*bit);
  }
  for (const std::uint32_t blob : leaves.blobs) {
    if (blobs_[blob].is_bound()) mark(bit_at(blobs_[blob].offset()));
  }
}

std::uint32_t Binding::bit_at(std::size_t offset) const {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(leaf_offsets_, offset) - leaf_offsets_.begin());
}

}  // namespace mayfly::detail
