#include <ranges>

#include "client_table.h"
#include "reactive_lists.h"

namespace mayfly::detail {
namespace {

static_assert(static_cast<int>(RemovalReason::InputDropped) == MAYFLY_REMOVED_INPUT_DROPPED);

/// An array of `convert(entity, address)`, for a reactive component that is not a list.
template <class Array, class Convert>
Array list_values(ApiClient& self, const TypeInfo& type, Convert convert) {
  const Pool& pool = self.registry().pool(type);
  return self.memory().list<Array>(std::views::iota(std::uint32_t{0}, pool.slot_count()), [&](std::uint32_t slot) {
    return convert(pool.entity_at(slot), pool.address(slot));
  });
}

}  // namespace

extern "C" {

mayfly_status mayfly_added_entities(mayfly_client client, mayfly_entities* entities) {
  return answer(client, entities, [](ApiClient& self) {
    return list_values<mayfly_entities>(self, type_info<EntityAdded>,
                                        [&self](Entity entity, void* /*tag*/) { return self.handle_of(entity); });
  });
}

mayfly_status mayfly_removed_entities(mayfly_client client, mayfly_removals* removals) {
  return answer(client, removals, [](ApiClient& self) {
    return list_values<mayfly_removals>(self, type_info<EntityRemoved>, [&self](Entity entity, void* removed) {
      return mayfly_removal{self.handle_of(entity),
                            static_cast<std::int32_t>(static_cast<EntityRemoved*>(removed)->reason)};
    });
  });
}

mayfly_status mayfly_added_components(mayfly_client client, std::uint32_t component, mayfly_components* added) {
  return answer_for(client, {MAYFLY_ROLE_COMPONENT, component, 0}, added, [](ApiClient& self, const DynamicType& type) {
    return list_values<mayfly_components>(self, *type.component->added, [&](Entity entity, void* /*tag*/) {
      return mayfly_component{self.handle_of(entity), self.memory().add({&type, type.channel->pool().value_of(entity),
                                                                         entity, ValueSlot::Access::Component})};
    });
  });
}

mayfly_status mayfly_removed_components(mayfly_client client, std::uint32_t component, mayfly_components* removed) {
  return answer_for(
      client, {MAYFLY_ROLE_COMPONENT, component, 0}, removed, [](ApiClient& self, const DynamicType& type) {
        return list_values<mayfly_components>(self, *type.component->removed, [&](Entity entity, void* last_value) {
          return mayfly_component{self.handle_of(entity),
                                  self.memory().add({&type, last_value, entity, ValueSlot::Access::ReadOnly})};
        });
      });
}

mayfly_status mayfly_received_updates(mayfly_client client, std::uint32_t component, mayfly_updates* updates) {
  return answer_for(
      client, {MAYFLY_ROLE_COMPONENT, component, 0}, updates, [](ApiClient& self, const DynamicType& type) {
        const DynamicComponent& glue = *type.component;
        const Pool& lists = self.registry().pool(*glue.received_updates);
        if (!lists.fed())
          refuse(MAYFLY_ERROR_USAGE, "mayfly_poll_only() has turned off the updates to " + type.message->name);
        const std::size_t count = count_items(lists);
        const auto [items, first_handle] = self.memory().add_updates(type, count);
        const auto add = [&self, &glue, update = items, handle = first_handle](Entity entity,
                                                                               const std::byte& item) mutable {
          const std::uint64_t* trailer = glue.trailer_of(&item);
          *update++ = {self.handle_of(entity), {handle++, &item}, trailer[0], trailer + 1};
        };
        each_item<std::byte>(lists, add, glue.update->size);
        return mayfly_updates{items, count};
      });
}

mayfly_status mayfly_has_changed(mayfly_client client, mayfly_value update, std::uint32_t number, bool* changed) {
  return answer(client, changed, [&](ApiClient& self) {
    const ValueSlot slot = self.memory().find(update);
    if (slot.access != ValueSlot::Access::Update) refuse(MAYFLY_ERROR_BAD_HANDLE, "that value is not an update's");
    const auto index =
        static_cast<std::size_t>(DynamicField(*slot.type, {&number, 1}).field - slot.type->message->fields.data());
    return (slot.type->component->trailer_of(slot.data)[1 + index / 64] >> index % 64 & 1U) != 0;
  });
}

mayfly_status mayfly_received_events(mayfly_client client, std::uint32_t component, std::uint32_t event,
                                     mayfly_events* events) {
  return answer_for(
      client, {MAYFLY_ROLE_EVENT, component, event}, events, [](ApiClient& self, const DynamicType& type) {
        return list_items<mayfly_events, DynamicEvent>(
            self.memory(), self.registry().pool(*type.list), [&](Entity entity, const DynamicEvent& item) {
              return mayfly_event{self.handle_of(entity), self.memory().add_view(type, item.payload), item.tick};
            });
      });
}

mayfly_status mayfly_changed_authority(mayfly_client client, std::uint32_t component,
                                       mayfly_authority_changes* changes) {
  return answer_for(
      client, {MAYFLY_ROLE_COMPONENT, component, 0}, changes, [](ApiClient& self, const DynamicType& type) {
        return list_items<mayfly_authority_changes, Authority>(
            self.memory(), self.registry().pool(*type.component->authority_changes),
            [&](Entity entity, Authority authority) {
              return mayfly_authority_change{self.handle_of(entity), static_cast<std::int32_t>(authority)};
            });
      });
}

mayfly_status mayfly_poll_only(mayfly_client client, std::uint32_t component) {
  return act(client, [component](ApiClient& self) {
    self.when_schema_known([&self, component] {
      self.registry()
          .pool(*self.type(DynamicType::Role::Component, component).component->received_updates)
          .set_fed(false);
    });
  });
}
}

}  // namespace mayfly::detail
