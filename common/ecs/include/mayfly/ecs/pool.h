#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "mayfly/ecs/entity.h"
#include "mayfly/ecs/type_info.h"

namespace mayfly::detail {

class Pool;

/// The replicated components that game code has opened for writing since they were last sent.
struct WriteLog {
  struct Entry {
    Pool* pool;
    Entity entity;
  };

  std::vector<Entry> entries;
  /// A component is logged only if its written_stamp differs from this. The stamp is always even: a written_stamp of
  /// `stamp + 1` marks a component that is already in the log, but must be logged again on its next write.
  std::uint64_t stamp = 2;
  /// Set while a write group is open, so that the group can undo its writes.
  std::function<void(Entry)> before_write;
  /// Every pool that has ever had an entry in the log.
  std::vector<Pool*> written_pools;
};

/// The replication state that a tracked pool keeps beside each value.
struct SlotState {
  std::uint64_t written_stamp = 0;
  /// The index of the value's row in its replica table.
  std::uint32_t place = 0;
  Authority authority = Authority::Authoritative;
  /// False for a schema type on a local entity.
  bool replicated = false;
  /// Systems have been notified that the component was added.
  bool announced = false;
  bool handover_delayed = false;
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

  /// Check the result with is_slot().
  [[nodiscard]] std::uint32_t slot_of(Entity entity) const {
    const std::size_t page = entity.index / sparse_page_size;
    if (page >= sparse_.size() || !sparse_[page]) return absent;
    return (*sparse_[page])[entity.index % sparse_page_size];
  }
  [[nodiscard]] bool contains(Entity entity) const { return is_slot(slot_of(entity)); }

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

  /// Fills `addresses` with each entity's value. Every entity must be in the pool.
  void find_all(std::span<const Entity> entities, void** addresses) const;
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
  /// claim() for a temporary type, whose slots are all claimed in one call. Fills `slots` with each entity's slot. An
  /// entity that appears twice gets the same slot both times.
  void claim_all(std::span<const Entity> entities, std::uint32_t* slots);
  void erase(Entity entity);
  /// Closes the holes, or empties the pool of a temporary type.
  void tidy();

  /// Starts keeping a SlotState for each value. `tag` is an opaque value for the caller.
  void track(WriteLog& log, std::uint32_t tag);
  [[nodiscard]] bool tracked() const { return log_ != nullptr; }
  [[nodiscard]] std::uint32_t tag() const { return tag_; }
  [[nodiscard]] SlotState& state(std::uint32_t slot) { return states_[slot]; }

  [[nodiscard]] Authority authority(std::uint32_t slot) const {
    return tracked() ? states_[slot].authority : Authority::Authoritative;
  }
  void note_write(std::uint32_t slot) {
    if (tracked() && states_[slot].written_stamp != log_->stamp) log_write(slot);
  }

  /// Whether anything on this peer attaches this reactive type.
  [[nodiscard]] bool fed() const { return fed_; }
  void set_fed(bool fed) { fed_ = fed; }
  /// Makes claim_all() avoid the addresses of recent frames, so that a pointer kept from an earlier frame can be
  /// detected. Afterwards, claim() must not be used.
  void rotate_addresses() { rotates_ = true; }

 private:
  static constexpr std::uint32_t page_size = 64;
  static constexpr std::uint32_t sparse_page_size = 1024;
  /// Set in the sparse entry of an entity erased in this frame. The other bits still hold its slot.
  static constexpr std::uint32_t hole_flag = 1U << 31U;
  static constexpr std::uint32_t absent = ~0U;

  using SparsePage = std::array<std::uint32_t, sparse_page_size>;

  std::uint32_t& sparse_entry(Entity entity);
  void log_write(std::uint32_t slot);
  void add_page();
  void advance_ring(std::uint32_t count);
  void mark_untidy();
  void destroy_value(std::uint32_t slot);
  void pop_slot();
  void close_holes();
  void clear();

  const TypeInfo& type_;
  std::vector<std::unique_ptr<SparsePage>> sparse_;
  std::vector<Entity> entities_;
  std::vector<std::byte*> pages_;
  /// With rotate_addresses(), pages are slices of the last ring. Older rings stay, as stale pointers may point into
  /// them.
  std::vector<std::byte*> rings_;
  std::size_t ring_size_ = 0;
  std::size_t ring_next_ = 0;
  std::vector<SlotState> states_;
  std::vector<Entity> erased_;
  std::vector<Pool*>& untidy_;
  WriteLog* log_ = nullptr;
  std::uint32_t tag_ = 0;
  bool listed_untidy_ = false;
  bool fed_ = false;
  bool rotates_ = false;
  bool is_written_ = false;
};

}  // namespace mayfly::detail
