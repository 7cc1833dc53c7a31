#include "watched_values.h"

#include <algorithm>
#include <cstring>

namespace mayfly::detail {

void WatchedValues::add(const Value& value) {
  const TypeInfo& type = value.write.pool->type();
  auto* const address = static_cast<std::byte*>(value.address);
  const bool is_flat = type.destroy == nullptr;
  const bool follows_last = is_flat && !blocks_.empty() && values_.back().write.pool == value.write.pool &&
                            static_cast<std::byte*>(values_.back().address) + type.size == address;
  if (!follows_last) {
    if (is_flat) bytes_.resize((bytes_.size() + type.alignment - 1) / type.alignment * type.alignment);
    blocks_.push_back(
        {values_.size(), 0, address, type.size, bytes_.size(), is_flat ? nullptr : value.channel->copy(address)});
  }
  if (is_flat) bytes_.insert(bytes_.end(), address, address + type.size);
  ++blocks_.back().count;
  values_.push_back(value);
}

void WatchedValues::clear() {
  values_.clear();
  blocks_.clear();
  bytes_.clear();
}

void WatchedValues::update(const OnChange& on_change) {
  for (const Block& block : blocks_) update(block, on_change);
}

void WatchedValues::update(const void* address, const OnChange& on_change) {
  for (const Block& block : blocks_) {
    const void* const end = block.address + block.count * block.value_size;
    if (!std::less<const void*>()(address, block.address) && std::less()(address, end)) update(block, on_change);
  }
}

void WatchedValues::update(const Block& block, const OnChange& on_change) {
  if (block.copy) {
    const Value& value = values_[block.first];
    if (value.channel->equal(value.address, block.copy.get())) return;
    if (on_change) on_change(value, block.copy.get());
    value.channel->assign(block.copy.get(), value.address);
    return;
  }
  std::byte* const copies = bytes_.data() + block.offset;
  const std::size_t size = block.value_size;
  if (std::memcmp(copies, block.address, block.count * size) == 0) return;
  for (std::size_t index = 0; on_change && index < block.count; ++index) {
    if (std::memcmp(copies + index * size, block.address + index * size, size) != 0)
      on_change(values_[block.first + index], copies + index * size);
  }
  std::memcpy(copies, block.address, block.count * size);
}

}  // namespace mayfly::detail
