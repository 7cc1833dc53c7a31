#include "mayfly/ecs/pool.h"

#include <algorithm>
#include <cassert>
#include <memory>
#include <new>
#include <utility>
#include "base/unrolled.h"
#include "mayfly/core/prefetch.h"

namespace mayfly::detail {

Pool::~Pool() {
  for (std::uint32_t slot = 0; slot < slot_count(); ++slot) destroy_value(slot);
  for (std::byte* block : rings_) ::operator delete(block, std::align_val_t{type_.alignment});
}

// The look-ups are in separate loops, so that each loop's cache misses overlap.
void Pool::find_all(std::span<const std::uint32_t> keys, const Entity* entities_by_key, Entity* entities,
                    void** addresses) const {
  unrolled(keys.size(),
           [=](std::size_t index) { std::memcpy(entities + index, entities_by_key + keys[index], sizeof(Entity)); });
  unrolled(keys.size(), [=, sparse = sparse_.data(), pages = pages_.data(), size = type_.size](std::size_t index) {
    const std::uint32_t entity = entities[index].index;
    const std::uint32_t slot = sparse[entity / sparse_page_size][entity % sparse_page_size].slot;
    prefetch(addresses[index] = pages[slot / page_size] + slot % page_size * size);
  });
}

std::uint32_t Pool::claim(Entity entity) {
  Entry& entry = sparse_entry(entity);
  assert(!is_slot(entry.slot));
  if (entry.slot != absent) {
    // Reuse the old slot, so that a running query that has not reached the entity still visits it.
    entry = {entry.slot & ~hole_flag, entity.generation, {}};
    destroy_value(entry.slot);
    entities_[entry.slot] = entity;
    return entry.slot;
  }
  if (entities_.size() == pages_.size() * page_size) add_page();
  if (type_.temporary) mark_untidy();
  entry = {slot_count(), entity.generation, {}};
  entities_.push_back(entity);
  return entry.slot;
}

void Pool::claim_all(BulkVector<Entity>& entities) {
  assert(type_.temporary && entities_.empty() && erased_.empty());
  entities_.swap(entities);
  is_indexed_ = false;
  const std::uint32_t count = slot_count();
  if (rotates_) {
    advance_ring(count);
  } else if (pages_.size() * page_size < count) {
    // Leave headroom, or every new peak would allocate.
    while (pages_.size() * page_size < count + count / 8) add_page();
  }
  mark_untidy();
}

void Pool::erase(Entity entity) {
  std::uint32_t& entry = sparse_entry(entity).slot;
  assert(is_slot(entry));
  entities_[entry] = {};
  entry |= hole_flag;
  erased_.push_back(entity);
  mark_untidy();
}

void Pool::tidy() {
  listed_untidy_ = false;
  if (type_.temporary) {
    clear();
  } else {
    close_holes();
  }
  erased_.clear();
}

void Pool::sort() {
  assert(erased_.empty());
  moved_count_ = 0;
  const std::uint32_t spare = slot_count();
  if (spare == pages_.size() * page_size) add_page();
  std::vector<std::pair<std::uint32_t, Entity>> order;
  order.reserve(spare);
  for (const Entity entity : entities_) order.emplace_back(std::uint32_t{state(entity).place}, entity);
  std::ranges::sort(order, {}, [](const auto& each) { return std::pair(each.first, each.second.index); });
  for (std::uint32_t first = 0; first < spare; ++first) {
    if (entities_[first] == order[first].second) continue;
    // Follows one cycle of the permutation, with its first value in the spare slot.
    move_value(first, entry(entities_[first]).slot = spare);
    for (std::uint32_t hole = first; hole != spare;) {
      const std::uint32_t from = std::exchange(entry(entities_[hole] = order[hole].second).slot, hole);
      move_value(from, std::exchange(hole, from));
    }
  }
}

void Pool::track(WriteLog& log, std::uint32_t tag) {
  assert(entities_.empty());
  log_ = &log;
  tag_ = tag;
}

Pool::Entry& Pool::sparse_entry(Entity entity) {
  const std::size_t page = entity.index / sparse_page_size;
  if (page >= sparse_.size()) sparse_.resize(page + 1);
  if (sparse_[page] == nullptr) {
    sparse_[page] = reinterpret_cast<Entry*>(sparse_pages_.add_page());
    std::uninitialized_fill_n(sparse_[page], sparse_page_size, Entry{});
  }
  return entry(entity);
}

void Pool::index_entities() {
  is_indexed_ = true;
  for (std::uint32_t slot = 0; slot < slot_count(); ++slot)
    sparse_entry(entities_[slot]) = {slot, entities_[slot].generation, {}};
}

void Pool::report_write() {
  if (!std::exchange(is_written_, true)) log_->written_pools.push_back(this);
  if (log_->before_write) log_->before_write(log_->entries.back());
}

void Pool::add_page() { pages_.push_back(value_pages_.add_page()); }

void Pool::advance_ring(std::uint32_t count) {
  constexpr std::size_t least_slots = 4096;
  // With room for three frames, this frame's range cannot overlap the last frame's, even after wrapping. The first ring
  // serves one frame, since many types have lists only as a world starts.
  if (rings_.size() < 2 || ring_size_ < std::size_t{3} * count) {
    ring_size_ = rings_.empty() ? count : std::max(least_slots, std::size_t{4} * count);
    ring_next_ = 0;
    rings_.push_back(
        static_cast<std::byte*>(::operator new(ring_size_ * type_.size, std::align_val_t{type_.alignment})));
    pages_.reserve(ring_size_ / page_size);
  }
  if (ring_next_ + count > ring_size_) ring_next_ = 0;
  pages_.clear();
  for (std::size_t slot = 0; slot < count; slot += page_size)
    pages_.push_back(rings_.back() + (ring_next_ + slot) * type_.size);
  ring_next_ += count;
}

void Pool::mark_untidy() {
  if (!std::exchange(listed_untidy_, true)) untidy_.push_back(this);
}

void Pool::destroy_value(std::uint32_t slot) {
  if (type_.destroy != nullptr) type_.destroy(type_, address(slot));
}

void Pool::move_value(std::uint32_t from, std::uint32_t to) {
  type_.move(address(to), address(from));
  destroy_value(from);
}

void Pool::pop_slot() {
  destroy_value(slot_count() - 1);
  entities_.pop_back();
}

void Pool::close_holes() {
  for (const Entity entity : erased_) {
    std::uint32_t& entry = sparse_entry(entity).slot;
    if (is_slot(entry) || entry == absent) continue;
    const std::uint32_t hole = std::exchange(entry, absent) & ~hole_flag;

    while (!entities_.empty() && !entities_.back()) pop_slot();
    if (hole >= slot_count()) continue;

    const std::uint32_t last = slot_count() - 1;
    destroy_value(hole);
    type_.move(address(hole), address(last));
    entities_[hole] = entities_[last];

    sparse_entry(entities_[hole]).slot = hole;
    pop_slot();
    ++moved_count_;
  }
}

void Pool::clear() {
  if (type_.destroy != nullptr) {
    for (std::uint32_t slot = 0; slot < slot_count(); ++slot) destroy_value(slot);
  }
  if (std::exchange(is_indexed_, true)) {
    for (const Entity entity : entities_) {
      if (entity) entry(entity).slot = absent;
    }
  }
  for (const Entity entity : erased_) entry(entity).slot = absent;
  entities_.clear();
}

}  // namespace mayfly::detail
