#include "mayfly/ecs/pool.h"
#include "base/spare_capacity.h"

#include <algorithm>
#include <cassert>
#include <new>
#include <utility>
#include "mayfly/core/prefetch.h"

namespace mayfly::detail {

Pool::~Pool() {
  for (std::uint32_t slot = 0; slot < slot_count(); ++slot) destroy_value(slot);
  for (std::byte* block : rotates_ ? rings_ : pages_) ::operator delete(block, std::align_val_t{type_.alignment});
}

void Pool::find_all(std::span<const Entity> entities, void** addresses) const {
  const auto* const sparse = sparse_.data();
  std::byte* const* const pages = pages_.data();
  const std::size_t size = type_.size;
  for (const Entity entity : entities) {
    const std::uint32_t slot = (*sparse[entity.index / sparse_page_size])[entity.index % sparse_page_size];
    *addresses = pages[slot / page_size] + slot % page_size * size;
    prefetch(*addresses++);
  }
}

std::uint32_t Pool::claim(Entity entity) {
  std::uint32_t& entry = sparse_entry(entity);
  assert(!is_slot(entry));
  if (entry != absent) {
    // Reuse the old slot, so that a running query that has not reached the entity still visits it.
    entry &= ~hole_flag;
    destroy_value(entry);
    entities_[entry] = entity;
    if (tracked()) states_[entry] = {};
    return entry;
  }
  if (entities_.size() == pages_.size() * page_size) add_page();
  if (type_.temporary) mark_untidy();
  entry = slot_count();
  entities_.push_back(entity);
  if (tracked()) states_.emplace_back();
  return entry;
}

void Pool::claim_all(std::span<const Entity> entities, std::uint32_t* slots) {
  assert(type_.temporary && entities_.empty() && erased_.empty());
  resize_with_spare_capacity(entities_, entities.size());
  Entity* const claimed = entities_.data();
  std::uint32_t count = 0;
  // Consecutive entities usually share a sparse page, so cache it.
  std::size_t page_number = 0;
  std::uint32_t* page = nullptr;
  for (const Entity entity : entities) {
    if (page == nullptr || entity.index / sparse_page_size != page_number) {
      page_number = entity.index / sparse_page_size;
      page = &sparse_entry(entity) - entity.index % sparse_page_size;
    }
    std::uint32_t& entry = page[entity.index % sparse_page_size];
    if (entry == absent) claimed[entry = count++] = entity;
    *slots++ = entry;
  }
  entities_.resize(count);
  if (rotates_) {
    advance_ring(count);
  } else if (pages_.size() * page_size < count) {
    // Leave headroom, or every new peak would allocate.
    while (pages_.size() * page_size < count + count / 8) add_page();
  }
  mark_untidy();
}

void Pool::erase(Entity entity) {
  std::uint32_t& entry = sparse_entry(entity);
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

void Pool::track(WriteLog& log, std::uint32_t tag) {
  assert(entities_.empty());
  log_ = &log;
  tag_ = tag;
}

std::uint32_t& Pool::sparse_entry(Entity entity) {
  const std::size_t page = entity.index / sparse_page_size;
  if (page >= sparse_.size()) sparse_.resize(page + 1);
  if (!sparse_[page]) {
    sparse_[page] = std::make_unique<SparsePage>();
    sparse_[page]->fill(absent);
  }
  return (*sparse_[page])[entity.index % sparse_page_size];
}

void Pool::log_write(std::uint32_t slot) {
  SlotState& state = states_[slot];
  state.written_stamp = log_->stamp;
  if (!state.replicated) return;
  if (!is_written_) log_->written_pools.push_back(this);
  is_written_ = true;
  log_->entries.push_back({this, entities_[slot]});
  if (log_->before_write) log_->before_write(log_->entries.back());
}

void Pool::add_page() {
  pages_.push_back(static_cast<std::byte*>(::operator new(page_size * type_.size, std::align_val_t{type_.alignment})));
}

void Pool::advance_ring(std::uint32_t count) {
  constexpr std::size_t least_slots = 4096;
  // With room for three frames, this frame's range cannot overlap the last frame's, even after wrapping.
  if (ring_size_ < std::size_t{3} * count) {
    ring_size_ = std::max(least_slots, std::size_t{4} * count);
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
  if (type_.destroy != nullptr) type_.destroy(address(slot));
}

void Pool::pop_slot() {
  destroy_value(slot_count() - 1);
  entities_.pop_back();
  if (tracked()) states_.pop_back();
}

void Pool::close_holes() {
  for (const Entity entity : erased_) {
    std::uint32_t& entry = sparse_entry(entity);
    if (is_slot(entry) || entry == absent) continue;
    const std::uint32_t hole = std::exchange(entry, absent) & ~hole_flag;

    while (!entities_.empty() && !entities_.back()) pop_slot();
    if (hole >= slot_count()) continue;

    const std::uint32_t last = slot_count() - 1;
    destroy_value(hole);
    type_.move_construct(address(hole), address(last));
    entities_[hole] = entities_[last];
    if (tracked()) states_[hole] = states_[last];
    sparse_entry(entities_[hole]) = hole;
    pop_slot();
  }
}

void Pool::clear() {
  if (type_.destroy != nullptr) {
    for (std::uint32_t slot = 0; slot < slot_count(); ++slot) destroy_value(slot);
  }
  for (const Entity entity : entities_) {
    if (entity) (*sparse_[entity.index / sparse_page_size])[entity.index % sparse_page_size] = absent;
  }
  for (const Entity entity : erased_) sparse_entry(entity) = absent;
  entities_.clear();
}

}  // namespace mayfly::detail
