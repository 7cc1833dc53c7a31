#include "mayfly/reactive/item_grouper.h"

#include <algorithm>
#include <bit>

namespace mayfly::detail {

const ItemGrouper::Run* ItemGrouper::group(BulkVector<Entity>& owners, ItemBuffer& items) {
  // A null entity has index 0.
  if (owners.front() && std::ranges::adjacent_find(owners, std::greater_equal(), &Entity::index) == owners.end())
    return nullptr;
  find_repeats(owners);

  // With room to spare, so that a new peak rarely allocates.
  runs_.reserve(std::bit_ceil(owners.size()));
  moves_.reserve(runs_.capacity());
  runs_.resize(owners.size());
  moves_.clear();
  std::uint32_t count = 0;
  for (std::uint32_t item = 0; item < owners.size(); ++item) {
    const Entity owner = owners[item];
    if (!owner) continue;
    const bool is_repeated = repeated_.contains(owner.index);
    if (!is_repeated || seen_.contains(owner.index)) [[likely]] {
      seen_.erase(owner.index);
      if (is_repeated) run_by_index_[owner.index] = count;
      runs_[count] = {item, is_repeated ? 0U : 1U};
      owners[count++] = owner;
    }
    if (!is_repeated) continue;
    moves_.push_back({item, run_by_index_[owner.index]});
    ++runs_[moves_.back().run].count;
  }
  owners.resize(count);
  move_repeats(owners, items);
  return runs_.data();
}

void ItemGrouper::find_repeats(std::span<const Entity> owners) {
  const std::uint32_t highest = std::ranges::max(owners, {}, &Entity::index).index;
  seen_.reserve(highest);
  repeated_.reserve(highest);
  if (highest >= run_by_index_.size()) run_by_index_.resize(std::bit_ceil(std::size_t{highest} + 1));
  for (const Entity owner : owners) {
    if (!owner) continue;
    if (seen_.contains(owner.index)) repeated_.insert(owner.index);
    seen_.insert(owner.index);
  }
}

// The runs of repeated entities are built after the posted items.
void ItemGrouper::move_repeats(std::span<const Entity> owners, ItemBuffer& items) {
  items.room_for(moves_.size());
  auto end = static_cast<std::uint32_t>(items.size());
  for (const auto [item, index] : moves_) {
    Run& run = runs_[index];
    if (repeated_.contains(owners[index].index)) {
      repeated_.erase(owners[index].index);
      run = {std::exchange(end, end + run.count), 0};
    }
    items.type().move(items.at(run.first + run.count++), items.at(item));
  }
  items.commit(moves_.size());
}

}  // namespace mayfly::detail
