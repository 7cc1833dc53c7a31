#include "mayfly/reactive/reactive_queue.h"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "base/spare_capacity.h"
#include "mayfly/core/usage_error.h"
#include "mayfly/reactive/list.h"

namespace mayfly::detail {

void refuse_stale_list() {
  misuse({"this list was kept past its frame: query it again in each frame, or copy the items that you need"});
}

void ReactiveQueue::withdraw_if(const std::function<bool(Entity)>& withdrawn) {
  for (Entity& owner : owners_) {
    if (!owner || !withdrawn(owner)) continue;
    owner = {};
    destroyed_before_.reset();
  }
}

const ReactiveQueue::Grouping& ReactiveQueue::group_by_entity() {
  Grouping& grouping = queues_.grouping_;
  auto& [counts, order, in_order] = grouping;
  std::vector<std::uint32_t>& kept = queues_.kept_;
  std::vector<std::uint32_t>& slots = queues_.slots_;
  const auto is_gone = [&registry = queues_.registry_](Entity owner) {
    return registry.state(owner) == EntityState::Gone;
  };
  const bool keeps_all =
      destroyed_before_ == queues_.registry_.destroyed_count() || std::ranges::none_of(owners_, is_gone);
  if (!keeps_all) {
    kept.clear();
    for (std::uint32_t item = 0; item < owners_.size(); ++item) {
      if (!is_gone(owners_[item])) kept.push_back(item);
    }
    std::erase_if(owners_, is_gone);
  }
  resize_with_spare_capacity(slots, owners_.size());
  pool_.claim_all(owners_, slots.data());
  owners_.clear();

  const bool each_has_one = pool_.slot_count() == slots.size();

  resize_with_spare_capacity(counts, pool_.slot_count());
  std::ranges::fill(counts, each_has_one ? 1 : 0);
  if (!each_has_one) {
    for (const std::uint32_t slot : slots) ++counts[slot];
  }
  in_order = keeps_all && (each_has_one || std::ranges::is_sorted(slots));
  if (in_order) return grouping;
  // A counting sort, which keeps each entity's items in the order posted.
  resize_with_spare_capacity(order, slots.size());
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0U);
  for (std::uint32_t item = 0; item < slots.size(); ++item)
    order[counts[slots[item]]++] = keeps_all ? item : kept[item];
  std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
  return grouping;
}

void ReactiveQueue::schedule() {
  queues_.scheduled_.push_back(this);
  destroyed_before_ = queues_.registry_.destroyed_count();
}

void ReactiveQueues::publish() {
  for (ReactiveQueue* queue : scheduled_) {
    queue->publish();
    published_.push_back(queue);
  }
  scheduled_.clear();
}

void ReactiveQueues::clear() {
  for (ReactiveQueue* queue : published_) queue->clear();
  published_.clear();
}

}  // namespace mayfly::detail
