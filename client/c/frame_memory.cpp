#include "frame_memory.h"

#include <algorithm>
#include <atomic>

#include "api_error.h"

namespace mayfly::detail {

std::uint32_t next_serial() {
  static std::atomic<std::uint32_t> last = 0;
  const std::uint32_t serial = ++last;
  return serial != 0 ? serial : ++last;
}

void FrameMemory::clear() {
  constexpr std::size_t kept_capacity = 1024;
  first_handle_ = std::uint64_t{next_serial()} << 32U;
  values_.clear();
  update_lists_.clear();
  components_.clear();
  for (; message_count_ != 0; --message_count_) {
    if (std::string& message = messages_[message_count_ - 1]; message.capacity() > kept_capacity)
      std::string().swap(message);
  }
  // The last block is the largest, and soon holds a whole frame.
  if (blocks_.size() > 1) blocks_.erase(blocks_.begin(), blocks_.end() - 1);
  block_used_ = used_ = 0;
}

mayfly_string FrameMemory::string(std::string_view text) {
  char* const data = array<char>(text.size() + 1);
  data[text.copy(data, text.size())] = '\0';
  return {data, text.size()};
}

std::pair<ValueSlot*, std::uint64_t> FrameMemory::add_slots(std::size_t count) {
  const std::size_t first = values_.size();
  if (count > first_update - first) refuse(MAYFLY_ERROR_LIMIT_EXCEEDED, "a frame has too many values");
  charge(count * sizeof(ValueSlot));
  values_.resize(first + count);
  return {values_.data() + first, first_handle_ + first};
}

mayfly_value FrameMemory::add(const ValueSlot& slot) {
  const auto [address, handle] = add_slots(1);
  *address = slot;
  return {handle, slot.type->component != nullptr ? slot.data : nullptr};
}

mayfly_value FrameMemory::add_message(const DynamicType& type, std::string_view bytes, ValueSlot::Access access) {
  charge(sizeof(std::string) + bytes.size());
  if (message_count_ == messages_.size()) messages_.emplace_back();
  return add({&type, &messages_[message_count_++].assign(bytes), {}, access});
}

mayfly_value FrameMemory::add_default(const DynamicType& type) {
  if (type.component == nullptr) return add_message(type, {}, ValueSlot::Access::Writable);
  constexpr std::size_t overhead = 128;
  charge(overhead + type.component->value->size);
  return add({&type, components_.emplace_back(type.channel->copy(nullptr)).get(), {}, ValueSlot::Access::Writable});
}

std::pair<mayfly_update*, std::uint64_t> FrameMemory::add_updates(const DynamicType& type, std::size_t count) {
  const std::uint64_t first =
      update_lists_.empty() ? first_update : update_lists_.back().first + update_lists_.back().items.size();
  if (count > UINT32_MAX - first) refuse(MAYFLY_ERROR_LIMIT_EXCEEDED, "a frame has too many values");
  auto* const items = array<mayfly_update>(count);
  if (count != 0) update_lists_.push_back({first, &type, {items, count}});
  return {items, first_handle_ + first};
}

ValueSlot FrameMemory::find(mayfly_value value) const {
  const std::uint64_t index = value.handle - first_handle_;
  if (index < values_.size() && values_[index].access != ValueSlot::Access::Stale) return values_[index];
  const UpdateList* list = list_of(index);
  if (list == nullptr)
    refuse(MAYFLY_ERROR_BAD_HANDLE, "that value is null, another client's, or from an earlier frame or step");
  return {list->type, const_cast<void*>(list->items[index - list->first].value.scalars), {}, ValueSlot::Access::Update};
}

ValueRun FrameMemory::find(mayfly_value first, std::size_t count) const {
  const DynamicType* type = find(first).type;
  const std::uint64_t index = first.handle - first_handle_;
  if (const UpdateList* list = list_of(index)) {
    const std::span rest = list->items.subspan(index - list->first);
    if (count <= rest.size()) return {{}, rest.first(count)};
  } else if (const std::span rest = std::span(values_).subspan(index); count <= rest.size()) {
    const auto is_alike = [type](const ValueSlot& slot) {
      return slot.type == type && slot.access != ValueSlot::Access::Stale;
    };
    if (std::ranges::all_of(rest.first(count), is_alike)) return {rest.first(count), {}};
  }
  refuse(MAYFLY_ERROR_INVALID_ARGUMENT, "the count is past the end of the array");
}

auto FrameMemory::list_of(std::uint64_t index) const -> const UpdateList* {
  const auto after = std::ranges::upper_bound(update_lists_, index, {}, &UpdateList::first);
  if (after == update_lists_.begin()) return nullptr;
  const UpdateList& list = *std::prev(after);
  return index - list.first < list.items.size() ? &list : nullptr;
}

void* FrameMemory::allocate(std::size_t size) {
  constexpr std::size_t first_block_words = 512;
  charge(size);
  const std::size_t words = (size + sizeof(std::uint64_t) - 1) / sizeof(std::uint64_t);
  if (blocks_.empty() || block_used_ + words > blocks_.back().size()) {
    const std::size_t least = blocks_.empty() ? first_block_words : 2 * blocks_.back().size();
    blocks_.emplace_back().resize(std::max(least, words));
    block_used_ = 0;
  }
  return blocks_.back().data() + std::exchange(block_used_, block_used_ + words);
}

void FrameMemory::charge(std::size_t size) {
  if (size > limit_ - used_)
    refuse(MAYFLY_ERROR_LIMIT_EXCEEDED, "the arrays and values since the last frame have reached max_world_bytes");
  used_ += size;
}

}  // namespace mayfly::detail
