#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "mayfly/ecs/entity.h"
#include "mayfly/ecs/pool.h"
#include "mayfly/ecs/type_info.h"

namespace mayfly::detail {

enum class EntityState : std::uint8_t {
  Gone,
  /// Removed, but still readable during the frame in which systems are notified of the removal.
  Retired,
  Alive,
};

/// Stores entities and their pools. It has no replication logic, and World validates its arguments.
class Registry {
 public:
  Registry();
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;
  ~Registry();

  /// For this many entities, with a few components each.
  void reserve(std::size_t count) {
    records_.reserve(count);
    links_.reserve(2 * count);
  }
  Entity create();
  /// The entity that has this index now.
  [[nodiscard]] Entity entity_at(std::uint32_t index) const { return {index, records_[index].generation}; }
  /// The entity must be alive.
  void retire(Entity entity) {
    records_[entity.index].state = EntityState::Retired;
    ++dying_count_;
  }
  /// Undoes retire().
  void revive(Entity entity) {
    records_[entity.index].state = EntityState::Alive;
    --dying_count_;
  }
  /// The handle becomes stale at once, but the values stay in memory until tidy().
  void destroy(Entity entity);

  [[nodiscard]] EntityState state(Entity entity) const {
    if (entity.index >= records_.size()) return EntityState::Gone;
    const Record& record = records_[entity.index];
    return record.generation == entity.generation ? record.state : EntityState::Gone;
  }

  // These let loops skip reading each entity's record, which is a cache miss.

  /// Whether every entity in every pool is alive.
  [[nodiscard]] bool are_all_alive() const { return dying_count_ == 0; }
  [[nodiscard]] std::uint64_t destroyed_count() const { return destroyed_count_; }

  template <class T>
  Pool& pool() {
    return pool(type_info<T>);
  }
  Pool& pool(const TypeInfo& type) {
    for (std::size_t bucket = home_bucket(type);; bucket = (bucket + 1) & (buckets_.size() - 1)) {
      if (buckets_[bucket].type == &type) return *buckets_[bucket].pool;
      if (buckets_[bucket].type == nullptr) return find_or_create_pool(type);
    }
  }
  /// Marks the type's pool as fed, whenever that is created. Most reactive types of a world never need one.
  void declare_fed(const TypeInfo& type, bool rotates_addresses);

  /// The entity must not be in the pool yet. The caller constructs the value in the slot that is returned.
  std::uint32_t attach(Pool& pool, Entity entity);
  void detach(Pool& pool, Entity entity);
  /// Moves each non-temporary component of `from` to `to`, replacing any of the same type.
  void move_components(Entity from, Entity to);

  template <class T>
  std::uint32_t insert(Pool& pool, Entity entity, T value) {
    const std::uint32_t slot = attach(pool, entity);
    ::new (pool.address(slot)) T(std::move(value));
    return slot;
  }

  /// Ends a frame: removes temporary components, closes holes and frees indices. The cost is proportional to what the
  /// frame changed.
  void tidy();
  /// Lets tidy() sort pools that many removals have scattered. That changes the order of queries, on which re-running a
  /// capture depends.
  void allow_sorting() { may_sort_ = true; }

 private:
  static constexpr std::uint32_t no_link = ~0U;

  struct Record {
    std::uint32_t generation = 1;
    std::uint32_t first_link = no_link;
    EntityState state = EntityState::Gone;
  };

  /// A node in an entity's list of non-temporary pools, which lets destroy() skip all other types.
  struct Link {
    Pool* pool;
    std::uint32_t next;
  };

  struct Bucket {
    const TypeInfo* type = nullptr;
    Pool* pool = nullptr;
  };

  [[nodiscard]] std::size_t home_bucket(const TypeInfo& type) const {
    const std::uint64_t mixed = std::uint64_t{reinterpret_cast<std::uintptr_t>(&type)} * 0x9E3779B97F4A7C15U;
    return static_cast<std::size_t>(mixed >> 40U) & (buckets_.size() - 1);
  }
  /// For a TypeInfo that is not in the index, though another shared library's copy of it may be.
  Pool& find_or_create_pool(const TypeInfo& type);
  [[nodiscard]] Pool* find_pool(const TypeInfo& type) const;
  Pool& create_pool(const TypeInfo& type);
  void add_to_index(const Bucket& entry);
  void unlink(std::uint32_t& link);

  BulkVector<Record> records_;
  std::vector<std::uint32_t> free_indices_;
  std::vector<std::uint32_t> destroyed_indices_;
  /// Retired entities, plus those destroyed since the last tidy().
  std::uint64_t dying_count_ = 0;
  std::uint64_t destroyed_count_ = 0;
  std::uint64_t tidied_count_ = 0;
  BulkVector<Link> links_;
  std::uint32_t first_free_link_ = no_link;
  std::vector<Bucket> buckets_;
  std::size_t indexed_count_ = 0;
  /// With whether each rotates its addresses.
  std::vector<std::pair<const TypeInfo*, bool>> fed_types_;
  std::vector<Pool*> untidy_pools_;
  bool may_sort_ = false;
  std::vector<std::unique_ptr<Pool>> pools_;
};

}  // namespace mayfly::detail
