#include "mayfly/ecs/registry.h"

#include <algorithm>
#include <cassert>

namespace mayfly::detail {
namespace {

/// A sparse table keeps nearly every look-up of a pool to one probe.
constexpr std::size_t buckets_per_pool = 4;
constexpr std::size_t first_bucket_count = 64;

void feed(Pool& pool, bool rotates_addresses) {
  pool.set_fed(true);
  if (rotates_addresses) pool.rotate_addresses();
}

}  // namespace

Registry::Registry() : buckets_(first_bucket_count) {}

Registry::~Registry() = default;

Entity Registry::create() {
  if (free_indices_.empty()) {
    free_indices_.push_back(static_cast<std::uint32_t>(records_.size()));
    records_.push_back({});
  }
  const std::uint32_t index = free_indices_.back();
  free_indices_.pop_back();
  records_[index].state = EntityState::Alive;
  return {index, records_[index].generation};
}

void Registry::destroy(Entity entity) {
  assert(state(entity) != EntityState::Gone);
  Record& record = records_[entity.index];
  while (record.first_link != no_link) {
    links_[record.first_link].pool->erase(entity);
    unlink(record.first_link);
  }
  if (record.state == EntityState::Alive) ++dying_count_;
  ++destroyed_count_;
  record.state = EntityState::Gone;
  // An index whose generation has wrapped is never reused, so a stale handle can never become valid again.
  if (++record.generation != 0) destroyed_indices_.push_back(entity.index);
}

std::uint32_t Registry::attach(Pool& pool, Entity entity) {
  if (!pool.type().temporary) {
    if (first_free_link_ == no_link) {
      first_free_link_ = static_cast<std::uint32_t>(links_.size());
      links_.push_back({nullptr, no_link});
    }
    const std::uint32_t link = std::exchange(first_free_link_, links_[first_free_link_].next);
    links_[link] = {&pool, std::exchange(records_[entity.index].first_link, link)};
  }
  return pool.claim(entity);
}

void Registry::detach(Pool& pool, Entity entity) {
  pool.erase(entity);
  if (pool.type().temporary) return;
  std::uint32_t* link = &records_[entity.index].first_link;
  while (links_[*link].pool != &pool) link = &links_[*link].next;
  unlink(*link);
}

void Registry::move_components(Entity from, Entity to) {
  for (std::uint32_t link = records_[from.index].first_link; link != no_link; link = links_[link].next) {
    Pool& pool = *links_[link].pool;
    if (pool.contains(to)) detach(pool, to);
    pool.type().move(pool.address(attach(pool, to)), pool.value_of(from));
  }
}

void Registry::tidy() {
  for (Pool* pool : untidy_pools_) pool->tidy();
  // One in a frame, which keeps the pause short.
  const auto scattered = may_sort_ ? std::ranges::find_if(untidy_pools_, &Pool::is_scattered) : untidy_pools_.end();
  if (scattered != untidy_pools_.end()) (*scattered)->sort();
  untidy_pools_.clear();
  dying_count_ -= destroyed_count_ - std::exchange(tidied_count_, destroyed_count_);
  // Pools look entities up by index alone, so an index can be reused only after every pool has dropped it.
  free_indices_.insert(free_indices_.end(), destroyed_indices_.rbegin(), destroyed_indices_.rend());
  destroyed_indices_.clear();
}

void Registry::declare_fed(const TypeInfo& type, bool rotates_addresses) {
  fed_types_.emplace_back(&type, rotates_addresses);
  if (Pool* pool = find_pool(type)) feed(*pool, rotates_addresses);
}

Pool& Registry::find_or_create_pool(const TypeInfo& type) {
  Pool* const existing = find_pool(type);
  Pool& pool = existing != nullptr ? *existing : create_pool(type);
  if (++indexed_count_ * buckets_per_pool > buckets_.size()) {
    for (const Bucket& entry : std::exchange(buckets_, std::vector<Bucket>(buckets_.size() * 2))) {
      if (entry.type != nullptr) add_to_index(entry);
    }
  }
  add_to_index({&type, &pool});
  return pool;
}

Pool* Registry::find_pool(const TypeInfo& type) const {
  for (const auto& pool : pools_) {
    if (*pool->type().key == *type.key) return pool.get();
  }
  return nullptr;
}

Pool& Registry::create_pool(const TypeInfo& type) {
  pools_.push_back(std::make_unique<Pool>(type, untidy_pools_));
  for (const auto& [fed_type, rotates_addresses] : fed_types_) {
    if (*fed_type->key == *type.key) feed(*pools_.back(), rotates_addresses);
  }
  return *pools_.back();
}

void Registry::add_to_index(const Bucket& entry) {
  std::size_t bucket = home_bucket(*entry.type);
  while (buckets_[bucket].type != nullptr) bucket = (bucket + 1) & (buckets_.size() - 1);
  buckets_[bucket] = entry;
}

void Registry::unlink(std::uint32_t& link) {
  const std::uint32_t freed = std::exchange(link, links_[link].next);
  links_[freed].next = std::exchange(first_free_link_, freed);
}

}  // namespace mayfly::detail
