#include "client_table.h"
#include "mayfly/parents.h"

namespace mayfly::detail {
namespace {

static_assert(static_cast<int>(EntityState::Alive) == MAYFLY_ENTITY_ALIVE &&
              static_cast<int>(Authority::LossImminent) == MAYFLY_LOSS_IMMINENT);

/// One view of one component.
class ComponentView {
 public:
  ComponentView(ApiClient& client, const DynamicType& type, std::int32_t view) : type_(type), view_(view) {
    if (view == MAYFLY_LATEST || view == MAYFLY_OWNED) {
      pool_ = &type.channel->pool();
    } else if (view == MAYFLY_PREDICTED) {
      pool_ = &client.registry().pool(*type.component->state().predicted);
    } else if (view != MAYFLY_INTERPOLATED) {
      refuse(MAYFLY_ERROR_INVALID_ARGUMENT,
             "a view is MAYFLY_LATEST, MAYFLY_OWNED, MAYFLY_INTERPOLATED or MAYFLY_PREDICTED");
    } else if (client.schema().model() && !client.latency().is_interpolated(type.component_id)) {
      refuse(MAYFLY_ERROR_USAGE, type.message->name + " is not interpolated: call mayfly_interpolate() first");
    } else {
      pool_ = &client.registry().pool(type.component->interpolated());
    }
  }

  [[nodiscard]] const Pool& pool() const { return *pool_; }
  [[nodiscard]] bool contains(Entity entity) const {
    const Pool::Entry* entry = pool_->find(entity);
    return entry != nullptr && (view_ != MAYFLY_OWNED || entry->state.authority != Authority::NotAuthoritative);
  }
  /// Predicted<T> and Interpolated<T> both start with their value.
  [[nodiscard]] ValueSlot slot_of(Entity entity) const {
    return {&type_, pool_->value_of(entity), entity,
            view_ <= MAYFLY_OWNED ? ValueSlot::Access::Component : ValueSlot::Access::ReadOnly};
  }

 private:
  const DynamicType& type_;
  std::int32_t view_;
  const Pool* pool_ = nullptr;
};

}  // namespace

extern "C" {

mayfly_status mayfly_query(mayfly_client client, std::uint32_t component, std::int32_t view, mayfly_components* found) {
  return answer(client, found, [&](ApiClient& self) -> mayfly_components {
    const DynamicType* type = self.find_type(DynamicType::Role::Component, component);
    if (type == nullptr) return {};
    const ComponentView values(self, *type, view);
    const Pool& pool = values.pool();
    const auto matches = [&](Entity entity) {
      return values.contains(entity) && (view == MAYFLY_INTERPOLATED || self.world().alive(entity));
    };
    std::size_t count = 0;
    for (std::uint32_t index = 0; index < pool.slot_count(); ++index) count += matches(pool.entity_at(index)) ? 1 : 0;

    auto* const items = self.memory().array<mayfly_component>(count);
    auto [slot, handle] = self.memory().add_slots(count);
    for (std::uint32_t index = 0, filled = 0; filled < count; ++index) {
      const Entity entity = pool.entity_at(index);
      if (!matches(entity)) continue;
      *slot = values.slot_of(entity);
      items[filled++] = {self.handle_of(entity), {handle++, slot++->data}};
    }
    return {items, count};
  });
}

mayfly_status mayfly_get(mayfly_client client, mayfly_entity entity, std::uint32_t component, std::int32_t view,
                         mayfly_value* value) {
  return answer(client, value, [&](ApiClient& self) -> mayfly_value {
    const Entity owner = self.entity(entity);
    const DynamicType& type = self.type(DynamicType::Role::Component, component);
    if (const StepContext* step = self.latency().context(); step != nullptr && view == MAYFLY_PREDICTED)
      return self.latency().add_step_value(type, step->read(owner, type.component->state()), /*is_writable=*/false);
    const ComponentView values(self, type, view);
    return values.contains(owner) ? self.memory().add(values.slot_of(owner)) : mayfly_value{};
  });
}

mayfly_status mayfly_get_entity_state(mayfly_client client, mayfly_entity entity, std::int32_t* state) {
  return answer(client, state, [&](ApiClient& self) {
    return static_cast<std::int32_t>(self.registry().state(self.any_entity(entity)));
  });
}

mayfly_status mayfly_get_entity_id(mayfly_client client, mayfly_entity entity, std::uint64_t* id) {
  return answer(client, id, [&](ApiClient& self) { return self.world().id_of(self.entity(entity)).value; });
}

mayfly_status mayfly_find_entity(mayfly_client client, std::uint64_t id, mayfly_entity* entity) {
  return answer(client, entity, [&](ApiClient& self) { return self.handle_of(self.world().entity_with({id})); });
}

mayfly_status mayfly_get_pose(mayfly_client client, mayfly_entity entity, mayfly_pose* pose) {
  return answer(client, pose, [&](ApiClient& self) -> mayfly_pose {
    const StepContext* step = self.latency().context();
    const std::optional<WorldPose> found =
        step != nullptr ? step->pose_of(self.entity(entity)) : world_pose(self.world(), self.entity(entity));
    if (!found) return {};
    const auto& [at, turn] = *found;
    return {{at.x, at.y, at.z}, {turn.x, turn.y, turn.z, turn.w}, true};
  });
}

mayfly_status mayfly_get_checksum(mayfly_client client, std::uint64_t* checksum) {
  return answer(client, checksum, [](ApiClient& self) { return self.world().checksum(); });
}

mayfly_status mayfly_get_authority(mayfly_client client, mayfly_entity entity, std::uint32_t component,
                                   std::int32_t* authority) {
  return answer(client, authority, [&](ApiClient& self) {
    const Entity owner = self.entity(entity);
    const Pool::Entry* entry = self.type(DynamicType::Role::Component, component).channel->pool().find(owner);
    return static_cast<std::int32_t>(entry != nullptr ? entry->state.authority : Authority::NotAuthoritative);
  });
}

mayfly_status mayfly_delay_handover(mayfly_client client, mayfly_entity entity, std::uint32_t component, bool delays) {
  return act(client, [&](ApiClient& self) {
    const Entity owner = self.entity(entity);
    WorldAccess::set_handover_delayed(self.world(), owner,
                                      self.type(DynamicType::Role::Component, component).channel->pool(), delays);
  });
}

mayfly_status mayfly_begin_group(mayfly_client client) {
  return act(client, [](ApiClient& self) {
    constexpr std::size_t deepest = 64;
    if (self.replicator().groups().depth() == deepest)
      refuse(MAYFLY_ERROR_LIMIT_EXCEEDED, "groups nest at most 64 deep");
    self.replicator().begin_group();
  });
}

mayfly_status mayfly_end_group(mayfly_client client, bool keeps) {
  return act(client, [&](ApiClient& self) {
    if (!self.replicator().groups().is_open())
      refuse(MAYFLY_ERROR_USAGE, "mayfly_end_group() needs a mayfly_begin_group() before it");
    require_ok(self.replicator().end_group(keeps));
  });
}
}

}  // namespace mayfly::detail
