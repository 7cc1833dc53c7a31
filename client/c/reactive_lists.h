#pragma once

#include <cstddef>

#include "frame_memory.h"
#include "mayfly/ecs/pool.h"
#include "mayfly/reactive/list.h"

// Reads the pool of a reactive component that is a List.
namespace mayfly::detail {

inline std::size_t count_items(const Pool& lists) {
  std::size_t count = 0;
  lists.each_address<const List<std::byte>>([&count](const List<std::byte>* list) { count += list->size(); });
  return count;
}

/// Calls `visit(entity, item)`. An item whose type is made at run time has its own size.
template <class Item, class Visit>
void each_item(const Pool& lists, Visit visit, std::size_t item_size = sizeof(Item)) {
  std::uint32_t slot = 0;
  lists.each_address<const List<std::byte>>([&](const List<std::byte>* list) {
    const Entity entity = lists.entity_at(slot++);
    const std::byte* item = list->begin();
    for (std::size_t left = list->size(); left != 0; --left, item += item_size)
      visit(entity, *reinterpret_cast<const Item*>(item));
  });
}

/// An array of `convert(entity, item)`, as one of the API's structs.
template <class Array, class Item, class Convert>
Array list_items(FrameMemory& memory, const Pool& lists, Convert convert) {
  auto* const items = memory.array<std::remove_cvref_t<decltype(*Array::items)>>(count_items(lists));
  std::size_t count = 0;
  each_item<Item>(lists, [&](Entity entity, const Item& item) { items[count++] = convert(entity, item); });
  return {items, count};
}

}  // namespace mayfly::detail
