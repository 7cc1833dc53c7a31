#include <bit>
#include <cstring>

#include "mayfly/reactive/channel.h"

namespace mayfly::detail {

std::unique_ptr<Channel> ComponentChannel::open(ReactiveQueues& queues, const ComponentGlue& glue) {
  return std::make_unique<ComponentChannel>(queues, glue);
}

// ComponentAdded is empty, and ComponentRemoved holds just a value.
ComponentChannel::ComponentChannel(ReactiveQueues& queues, const ComponentGlue& glue)
    : Channel(*glue.value->key),
      glue_(glue),
      pool_(queues.registry().pool(*glue.value)),
      table_(glue.table()),
      added_(queues, ReactiveQueue::Kind::Value, *glue.added, item_info<std::byte>),
      removed_(queues, ReactiveQueue::Kind::Value, *glue.removed, *glue.value),
      authority_(queues, ReactiveQueue::Kind::List, *glue.authority_changes, item_info<Authority>),
      updates_(queues, ReactiveQueue::Kind::List, *glue.received_updates, *glue.update) {}

std::shared_ptr<void> ComponentChannel::copy(const void* value) const {
  const auto owner = std::make_shared<ItemBuffer>(*glue_.value);
  glue_.construct(glue_, owner->room_for(1), value);
  owner->commit(1);
  return {owner, owner->at(0)};
}

void ComponentChannel::assign(void* to, const void* from) const {
  const TypeInfo& type = *glue_.value;
  if (type.move_construct == nullptr) return void(std::memmove(to, from, type.size));
  // Copying may throw, so it comes first.
  const std::shared_ptr<void> value = copy(from);
  if (type.destroy != nullptr) type.destroy(type, to);
  type.move(to, value.get());
}

bool ComponentChannel::equal(const void* left, const void* right) const { return glue_.equal(glue_, left, right); }

void ComponentChannel::post_added(Entity entity) {
  added_.post_with(entity, [](void* address) { ::new (address) std::byte{}; });
}

void ComponentChannel::post_removed(Entity entity, const void* last_value) {
  removed_.post_with(entity, [&](void* address) { glue_.construct(glue_, address, last_value); });
}

void ComponentChannel::post_authority(Entity entity, Authority authority) {
  authority_.post_with(entity, [authority](void* address) { ::new (address) Authority(authority); });
}

void* ComponentChannel::post_updates(const UpdateBatch& batch) {
  void* first = nullptr;
  updates_.post_many(static_cast<std::size_t>(std::popcount(batch.listed)),
                     [&](Entity* owners, void* updates) { glue_.describe(glue_, batch, owners, first = updates); });
  return first;
}

}  // namespace mayfly::detail
