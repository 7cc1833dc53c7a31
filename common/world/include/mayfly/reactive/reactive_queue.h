#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <new>
#include <optional>
#include <utility>
#include <vector>

#include "mayfly/core/prefetch.h"
#include "mayfly/ecs/registry.h"

namespace mayfly::detail {

class ReactiveQueues;

/// Collects one type of reactive component for the next frame.
///
/// Items can be posted at any time: from the network before a frame, or by the server's own systems during one. They
/// are attached only when a frame begins, so that every system sees each item exactly once.
class ReactiveQueue {
 public:
  ReactiveQueue(ReactiveQueues& queues, Pool& pool) : queues_(queues), pool_(pool) { pool.set_fed(true); }
  ReactiveQueue(const ReactiveQueue&) = delete;
  ReactiveQueue& operator=(const ReactiveQueue&) = delete;
  virtual ~ReactiveQueue() = default;

  [[nodiscard]] Pool& pool() const { return pool_; }
  /// Withdraws what was posted to these entities.
  void withdraw_if(const std::function<bool(Entity)>& withdrawn);

  virtual void publish() = 0;
  /// Called before the pool is emptied.
  virtual void clear() {}

 protected:
  void add_owner(Entity entity) {
    if (owners_.empty()) schedule();
    // The entity may already be destroyed.
    destroyed_before_.reset();
    owners_.push_back(entity);
  }

  /// The caller fills in `count` owners, which must exist.
  Entity* add_owners(std::size_t count) {
    if (owners_.empty() && count != 0) schedule();
    owners_.resize(owners_.size() + count);
    return owners_.data() + owners_.size() - count;
  }

  struct Grouping {
    /// How many items each slot of the pool has.
    std::vector<std::uint32_t> counts;
    /// Item indices sorted by slot. Used only if `in_order` is false.
    std::vector<std::uint32_t> order;
    bool in_order = true;
  };

  /// Claims a slot for each owner, and clears the owners. The result is scratch space shared by all queues.
  const Grouping& group_by_entity();

 private:
  friend ReactiveQueues;

  void schedule();

  ReactiveQueues& queues_;
  Pool& pool_;
  std::vector<Entity> owners_;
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
  ReactiveQueue::Grouping grouping_;
  // The index and the slot of each item whose entity still exists.
  std::vector<std::uint32_t> kept_;
  std::vector<std::uint32_t> slots_;
};

/// Keeps the items of all entities in one array, which the lists are views of.
template <class ListType>
class ListQueue final : public ReactiveQueue {
 public:
  using Item = typename ListType::value_type;

  explicit ListQueue(ReactiveQueues& queues) : ReactiveQueue(queues, queues.registry().pool<ListType>()) {
    pool().rotate_addresses();
  }

  Item& post(Entity entity) {
    add_owner(entity);
    return posted_.emplace_back();
  }

  /// The caller fills in `count` owners and items.
  std::pair<Entity*, Item*> post_many(std::size_t count) {
    posted_.resize(posted_.size() + count);
    // Prefetch for the next batch, which usually follows.
    const std::size_t ahead = std::min(posted_.size() + count, posted_.capacity());
    for (std::size_t item = posted_.size(); item < ahead; ++item) prefetch(posted_.data() + item);
    return {add_owners(count), posted_.data() + posted_.size() - count};
  }

  void publish() override {
    const Grouping& grouping = group_by_entity();
    if (grouping.in_order) {
      published_.swap(posted_);
    } else {
      for (const std::uint32_t item : grouping.order) published_.push_back(std::move(posted_[item]));
    }
    posted_.clear();

    const Item* items = published_.data();
    const std::uint32_t* count = grouping.counts.data();
    pool().template each_address<ListType>([&](ListType* address) {
      auto* list = ::new (address) ListType;
      list->items_ = items;
      list->size_ = *count;
      items += *count++;
    });
  }

  void clear() override {
    pool().template each_address<ListType>([](ListType* list) { list->size_ = 0; });
    published_.clear();
    // Reuse the larger array, so that only the first frame allocates.
    if (posted_.empty() && posted_.capacity() < published_.capacity()) posted_.swap(published_);
  }

 private:
  std::vector<Item> posted_;
  std::vector<Item> published_;
};

/// For a reactive component that is a single value. An entity gets the first that was posted to it.
template <class T>
class ValueQueue final : public ReactiveQueue {
 public:
  explicit ValueQueue(ReactiveQueues& queues) : ReactiveQueue(queues, queues.registry().pool<T>()) {}

  void post(Entity entity, T value) {
    add_owner(entity);
    posted_.push_back(std::move(value));
  }

  void publish() override {
    const Grouping& grouping = group_by_entity();
    std::uint32_t first = 0;
    for (std::uint32_t slot = 0; slot < grouping.counts.size(); first += grouping.counts[slot++]) {
      ::new (pool().address(slot)) T(std::move(posted_[grouping.in_order ? first : grouping.order[first]]));
    }
    posted_.clear();
  }

 private:
  std::vector<T> posted_;
};

}  // namespace mayfly::detail
