#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "mayfly/core/bulk_vector.h"
#include "mayfly/core/compiler.h"
#include "mayfly/ecs/entity.h"
#include "mayfly/ecs/page_arena.h"
#include "mayfly/ecs/type_info.h"

namespace mayfly::detail {

class Pool;

/// The replicated components that game code has opened for writing since they were last sent.
struct WriteLog {
  struct Entry {
    Pool* pool;
    Entity entity;
  };

  BulkVector<Entry> entries;
  /// A bit for the system that is running. Bit 0 stands for code outside any system.
  std::uint32_t system = 1;
  /// Set while a write group is open, so that the group can undo its writes.
  std::function<void(Entry)> before_write;
  /// Every pool that has ever had an entry in the log.
  std::vector<Pool*> written_pools;
};

/// The replication state that a pool keeps for each value.
struct SlotState {
  static constexpr unsigned system_bits = 28;

  /// The index of the value's row in its replica table.
  std::uint32_t place : 24 = 0;
  Authority authority = Authority::Authoritative;
  /// False for a local type, and for a schema type on a local entity.
  bool replicated : 1 = false;
  /// Systems have been notified that the component was added.
  bool announced : 1 = false;
  bool handover_delayed : 1 = false;
  /// The next write need not be logged.
  bool is_logged : 1 = false;
  /// The systems that have opened the value for writing since it was last sent.
  std::uint32_t written_by : system_bits = 0;
};

/// A sparse set of one type's values.
///
/// Swap-and-pop removal would make a running query skip a value, and growing a single array would leave references
/// dangling. So values live in pages, a removal leaves a hole, and only tidy() closes holes, between frames.
class Pool {
 public:
  /// The pool adds itself to `untidy` when it needs a call to tidy().
  Pool(const TypeInfo& type, std::vector<Pool*>& untidy) : type_(type), untidy_(untidy) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  [[nodiscard]] const TypeInfo& type() const { return type_; }

  static constexpr bool is_slot(std::uint32_t slot) { return slot < hole_flag; }

  /// All that a write needs, in one cache line.
  struct Entry {
    /// Check it with is_slot().
    std::uint32_t slot = absent;
    std::uint32_t generation = 0;
    SlotState state;
  };

  /// Null unless the entity has a value. For a type that is not temporary, the entity then exists.
  [[nodiscard]] Entry* find(Entity entity) const {
    const std::size_t page = entity.index / sparse_page_size;
    if (page >= sparse_.size() || sparse_[page] == nullptr) return nullptr;
    Entry& entry = sparse_[page][entity.index % sparse_page_size];
    return is_slot(entry.slot) && entry.generation == entity.generation ? &entry : nullptr;
  }
  [[nodiscard]] bool contains(Entity entity) const { return find(entity) != nullptr; }
  /// The entity must have a value.
  [[nodiscard]] Entry& entry(Entity entity) const {
    return sparse_[entity.index / sparse_page_size][entity.index % sparse_page_size];
  }
  [[nodiscard]] SlotState& state(Entity entity) const { return entry(entity).state; }
  [[nodiscard]] void* value_of(Entity entity) const { return address(entry(entity).slot); }

  /// Holes included.
  [[nodiscard]] std::uint32_t slot_count() const { return static_cast<std::uint32_t>(entities_.size()); }
  /// Null for a hole.
  [[nodiscard]] Entity entity_at(std::uint32_t slot) const { return entities_[slot]; }

  template <class T>
  [[nodiscard]] T& at(std::uint32_t slot) const {
    return *std::launder(reinterpret_cast<T*>(pages_[slot / page_size]) + slot % page_size);
  }
  [[nodiscard]] void* address(std::uint32_t slot) const {
    return pages_[slot / page_size] + slot % page_size * type_.size;
  }

  /// Fills in the entity and the address of the value for each key. Every entity must be in the pool.
  void find_all(std::span<const std::uint32_t> keys, const Entity* entities_by_key, Entity* entities,
                void** addresses) const;
  /// Visits in slot order, holes included.
  template <class T, class Visit>
  void each_address(Visit visit) const {
    for (std::size_t page = 0, left = entities_.size(); left != 0; ++page) {
      T* const first = reinterpret_cast<T*>(pages_[page]);
      const std::size_t count = std::min<std::size_t>(left, page_size);
      for (std::size_t index = 0; index < count; ++index) visit(first + index);
      left -= count;
    }
  }

  /// Allocates a slot for an entity that has none. The caller constructs the value at the slot's address.
  std::uint32_t claim(Entity entity);
  /// claim() for all of a temporary type's values at once. It swaps with `entities`, which must be distinct. Their
  /// order gives their slots.
  void claim_all(BulkVector<Entity>& entities);
  /// After claim_all(), call this before looking up an entity. A query that only iterates need not.
  void build_index() {
    if (!is_indexed_) index_entities();
  }
  void erase(Entity entity);
  /// Closes the holes, or empties the pool of a temporary type.
  void tidy();
  /// Whether closing holes has moved so many replicated values that a pass over them misses the cache.
  [[nodiscard]] bool is_scattered() const { return tracked() && moved_count_ > 512 + slot_count() / 16; }
  /// Puts the values in the order of their rows. Call it only after tidy().
  void sort();

  /// Starts logging writes to replicated values. `tag` is an opaque value for the caller.
  void track(WriteLog& log, std::uint32_t tag);
  [[nodiscard]] bool tracked() const { return log_ != nullptr; }
  [[nodiscard]] std::uint32_t tag() const { return tag_; }
  MAYFLY_ALWAYS_INLINE void note_write(Entity entity, SlotState& state) {
    if (!state.replicated) return;
    WriteLog& log = *log_;
    state.written_by |= log.system;
    if (state.is_logged) return;
    state.is_logged = true;
    log.entries.push_back({this, entity});
    if (!is_written_ || log.before_write) [[unlikely]] {
      report_write();
    }
  }

  /// Whether anything on this peer attaches this reactive type.
  [[nodiscard]] bool fed() const { return fed_; }
  void set_fed(bool fed) { fed_ = fed; }
  /// Makes claim_all() avoid the addresses of recent frames, so that a pointer kept from an earlier frame can be
  /// detected. Afterwards, claim() must not be used.
  void rotate_addresses() { rotates_ = true; }

 private:
  static constexpr std::uint32_t page_size = 64;
  static constexpr std::uint32_t sparse_page_size = 64;
  /// Set in the sparse entry of an entity erased in this frame. The other bits still hold its slot.
  static constexpr std::uint32_t hole_flag = 1U << 31U;
  static constexpr std::uint32_t absent = ~0U;

  Entry& sparse_entry(Entity entity);
  void index_entities();
  void report_write();
  void add_page();
  void advance_ring(std::uint32_t count);
  void mark_untidy();
  void destroy_value(std::uint32_t slot);
  void move_value(std::uint32_t from, std::uint32_t to);
  void pop_slot();
  void close_holes();
  void clear();

  const TypeInfo& type_;
  /// Pages by entity index, or null.
  std::vector<Entry*> sparse_;
  BulkVector<Entity> entities_;
  std::vector<std::byte*> pages_;
  PageArena sparse_pages_{sparse_page_size * sizeof(Entry), alignof(Entry)};
  PageArena value_pages_{page_size * type_.size, type_.alignment};
  /// With rotate_addresses(), pages are slices of the last ring. Older rings stay, as stale pointers may point into
  /// them.
  std::vector<std::byte*> rings_;
  std::size_t ring_size_ = 0;
  std::size_t ring_next_ = 0;

  std::vector<Entity> erased_;
  std::vector<Pool*>& untidy_;
  WriteLog* log_ = nullptr;
  std::uint32_t tag_ = 0;
  /// Since the last sort().
  std::uint32_t moved_count_ = 0;
  bool listed_untidy_ = false;
  bool fed_ = false;
  bool rotates_ = false;
  bool is_written_ = false;
  bool is_indexed_ = true;
};

}  // namespace mayfly::detail
