#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "mayfly/core/prefetch.h"
#include "mayfly/ecs/registry.h"
#include "mayfly/reactive/item_buffer.h"
#include "mayfly/reactive/item_grouper.h"

namespace mayfly::detail {

class ReactiveQueues;

/// Collects one type of reactive component for the next frame.
///
/// Items can be posted at any time: from the network before a frame, or by the server's own systems during one. They
/// are attached only when a frame begins, so that every system sees each item exactly once.
class ReactiveQueue {
 public:
  enum class Kind : std::uint8_t {
    /// The component is a List. The items of all entities stay in one array, which the lists are views of.
    List,
    /// The component has the layout of an item. An entity gets the first that was posted to it.
    Value,
  };

  ReactiveQueue(ReactiveQueues& queues, Kind kind, const TypeInfo& component, const TypeInfo& item);

  [[nodiscard]] Pool& pool() const;

  /// Calls `construct(address)` for the item.
  template <class Construct>
  void post_with(Entity entity, Construct construct) {
    post_many(1, [&](Entity* owner, void* item) {
      *owner = entity;
      construct(item);
    });
    // The entity may already be destroyed.
    destroyed_before_.reset();
  }

  /// Calls `fill(owners, items)` to construct `count` of each. The owners must exist.
  template <class Fill>
  void post_many(std::size_t count, Fill fill) {
    std::byte* const items = posted_.room_for(count);
    const std::size_t size = posted_.size();
    count == 1 && owners_.size() == size ? owners_.push_back({}) : owners_.resize(size + count);
    fill(owners_.data() + size, items);
    if (size == 0 && count != 0) schedule();
    posted_.commit(count);
  }

  /// Fetches into the cache the memory that the next `count` items will take.
  void prefetch_room(std::size_t count) const {
    const std::size_t size = posted_.size();
    prefetch(posted_.at(size), (std::min)(count, posted_.capacity() - size) * posted_.type().size);
    prefetch(owners_.data() + size, (std::min)(count, owners_.capacity() - size) * sizeof(Entity));
  }

  /// Withdraws what was posted to these entities.
  void withdraw_if(const std::function<bool(Entity)>& withdrawn);

 private:
  friend ReactiveQueues;

  void schedule();
  void publish();
  void attach(const ItemGrouper::Run* runs);
  /// Called before the pool is emptied.
  void clear();

  ReactiveQueues& queues_;
  const TypeInfo& component_;
  /// Null until the first publish().
  Pool* pool_ = nullptr;
  Kind kind_;
  /// One for each posted item, and perhaps more if posting has thrown.
  BulkVector<Entity> owners_;
  ItemBuffer posted_;
  ItemBuffer published_;
  /// The registry's destroyed_count() at the first post. Unset if an owner may have been destroyed earlier.
  std::optional<std::uint64_t> destroyed_before_;
};

/// Tracks which queues have items, so that idle types cost nothing.
class ReactiveQueues {
 public:
  explicit ReactiveQueues(Registry& registry) : registry_(registry) {}

  [[nodiscard]] Registry& registry() const { return registry_; }

  void publish();
  void clear();

 private:
  friend ReactiveQueue;

  Registry& registry_;
  std::vector<ReactiveQueue*> scheduled_;
  std::vector<ReactiveQueue*> published_;
  ItemGrouper grouper_;
};

template <class Component, class Item, ReactiveQueue::Kind kind>
class TypedQueue {
 public:
  /// A type that is made at run time gives its own `component`, which has the layout of a `Component`.
  explicit TypedQueue(ReactiveQueues& queues, const TypeInfo& component = type_info<Component>)
      : queue_(queues, kind, component, item_info<Item>) {}

  void post(Entity entity, Item item) {
    queue_.post_with(entity, [&item](void* address) { ::new (address) Item(std::move(item)); });
  }

 private:
  ReactiveQueue queue_;
};

template <class ListType>
using ListQueue = TypedQueue<ListType, typename ListType::value_type, ReactiveQueue::Kind::List>;

template <class T>
using ValueQueue = TypedQueue<T, T, ReactiveQueue::Kind::Value>;

}  // namespace mayfly::detail
