#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "mayfly/ecs/type_info.h"

namespace mayfly::detail {

template <class T>
constexpr TypeInfo describe_item() {
  TypeInfo info{nullptr, sizeof(T), alignof(T)};
  if constexpr (!std::is_trivially_copyable_v<T>) {
    info.destroy = destroy_as<T>;
    info.move_construct = move_as<T>;
  }
  return info;
}

/// Unlike type_info, it can move a temporary type, and has no name.
template <class T>
inline constexpr TypeInfo item_info = describe_item<T>();

/// A vector whose type is known only at run time, so that it is compiled once.
class ItemBuffer {
 public:
  explicit ItemBuffer(const TypeInfo& type) : type_(type) {}
  ItemBuffer(const ItemBuffer&) = delete;
  ItemBuffer& operator=(const ItemBuffer&) = delete;
  ~ItemBuffer();

  [[nodiscard]] const TypeInfo& type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::byte* at(std::size_t index) const { return items_ + index * type_.size; }

  /// Returns where to construct up to `count` more items. They belong to the buffer once they are committed.
  std::byte* room_for(std::size_t count) {
    if (capacity_ - size_ < count) grow(size_ + count);
    return at(size_);
  }
  void commit(std::size_t count) { size_ += count; }

  void clear();
  /// Both must have the same type.
  void swap(ItemBuffer& other) noexcept;

 private:
  void grow(std::size_t size);

  const TypeInfo& type_;
  std::byte* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace mayfly::detail
