#include "mayfly/reactive/item_buffer.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace mayfly::detail {

ItemBuffer::~ItemBuffer() {
  clear();
  ::operator delete(items_, std::align_val_t{type_.alignment});
}

void ItemBuffer::clear() {
  for (std::size_t index = 0; type_.destroy != nullptr && index < size_; ++index) type_.destroy(type_, at(index));
  size_ = 0;
}

void ItemBuffer::swap(ItemBuffer& other) noexcept {
  std::swap(items_, other.items_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
}

void ItemBuffer::grow(std::size_t size) {
  ItemBuffer larger(type_);
  larger.capacity_ = std::bit_ceil(size);
  larger.items_ =
      static_cast<std::byte*>(::operator new(larger.capacity_ * type_.size, std::align_val_t{type_.alignment}));
  if (type_.move_construct == nullptr && size_ != 0) {
    std::memcpy(larger.items_, items_, size_ * type_.size);
    larger.size_ = size_;
  }
  for (; larger.size_ < size_; ++larger.size_) type_.move(larger.at(larger.size_), at(larger.size_));
  swap(larger);
}

}  // namespace mayfly::detail
