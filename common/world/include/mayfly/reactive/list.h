#pragma once

#include <cstddef>
#include <cstdint>

#include "mayfly/ecs/type_info.h"

namespace mayfly::detail {

class ReactiveQueue;

[[noreturn]] void refuse_stale_list();

/// The part of a List that does not depend on its type.
class ListView {
 protected:
  friend ReactiveQueue;

  const void* items_ = nullptr;
  /// 0 once its frame has ended.
  std::uint32_t size_ = 0;
};

/// A view of this frame's items, oldest first. It is never empty.
template <class Item>
class List : ListView {
 public:
  using lifetime = Reactive;
  using value_type = Item;
  using const_iterator = const Item*;

  List() = default;
  List(const List&) = delete;  // A list does not outlive its frame: take a reference, or copy its items.
  List& operator=(const List&) = delete;

  [[nodiscard]] const Item* begin() const { return end() - size_; }
  [[nodiscard]] const Item* end() const { return static_cast<const Item*>(items_) + size(); }
  [[nodiscard]] std::size_t size() const {
    if (size_ == 0) refuse_stale_list();
    return size_;
  }
  [[nodiscard]] const Item& front() const { return *begin(); }
  [[nodiscard]] const Item& back() const { return end()[-1]; }
  const Item& operator[](std::size_t index) const { return begin()[index]; }
};

}  // namespace mayfly::detail
