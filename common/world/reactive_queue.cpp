#include "mayfly/reactive/reactive_queue.h"

#include <span>

#include "mayfly/core/usage_error.h"
#include "mayfly/reactive/list.h"

namespace mayfly::detail {

void refuse_stale_list() {
  misuse({"this list was kept past its frame: query it again in each frame, or copy the items that you need"});
}

ReactiveQueue::ReactiveQueue(ReactiveQueues& queues, Kind kind, const TypeInfo& component, const TypeInfo& item)
    : queues_(queues), component_(component), kind_(kind), posted_(item), published_(item) {
  queues.registry().declare_fed(component, /*rotates_addresses=*/kind == Kind::List);
}

Pool& ReactiveQueue::pool() const { return queues_.registry().pool(component_); }

void ReactiveQueue::withdraw_if(const std::function<bool(Entity)>& withdrawn) {
  for (Entity& owner : std::span(owners_).first(posted_.size())) {
    if (owner && withdrawn(owner)) owner = {};
  }
}

void ReactiveQueue::schedule() {
  queues_.scheduled_.push_back(this);
  destroyed_before_ = queues_.registry_.destroyed_count();
}

void ReactiveQueue::publish() {
  const Registry& registry = queues_.registry_;
  owners_.resize(posted_.size());
  if (destroyed_before_ != registry.destroyed_count()) {
    for (Entity& owner : owners_) {
      if (registry.state(owner) == EntityState::Gone) owner = {};
    }
  }
  published_.swap(posted_);
  const ItemGrouper::Run* runs = queues_.grouper_.group(owners_, published_);
  if (pool_ == nullptr) pool_ = &pool();
  pool_->claim_all(owners_);
  attach(runs);
}

void ReactiveQueue::attach(const ItemGrouper::Run* runs) {
  const auto set_list = [](ListView* address, const void* items, std::uint32_t size) {
    auto* const list = ::new (address) ListView;
    list->items_ = items;
    list->size_ = size;
  };
  const std::byte* items = published_.at(0);
  const std::size_t item_size = published_.type().size;
  if (kind_ == Kind::Value) {
    for (std::uint32_t slot = 0; slot < pool_->slot_count(); ++slot)
      published_.type().move(pool_->address(slot), published_.at(runs != nullptr ? runs[slot].first : slot));
  } else if (runs == nullptr) {
    pool_->each_address<ListView>([&](ListView* list) { set_list(list, std::exchange(items, items + item_size), 1); });
  } else {
    pool_->each_address<ListView>([&](ListView* list) {
      set_list(list, items + runs->first * item_size, runs->count);
      ++runs;
    });
  }
}

void ReactiveQueue::clear() {
  if (kind_ == Kind::List) pool_->each_address<ListView>([](ListView* list) { list->size_ = 0; });
  published_.clear();
  // Reuse the larger array, so that only the first frame allocates.
  if (posted_.size() == 0 && posted_.capacity() < published_.capacity()) posted_.swap(published_);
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
