#include "mayfly/timeline/input.h"

namespace mayfly {
namespace {

class DirectContext final : public detail::StepContext {
 public:
  using StepContext::StepContext;

  void* write(Entity entity, const detail::StateType& type) override { return type.write(world(), entity); }
  [[nodiscard]] const void* read(Entity entity, const detail::StateType& type) const override {
    return type.find(world(), entity);
  }
  void note_spawn(Entity /*spawned*/, std::uint32_t /*kind*/) override {}
};

}  // namespace

InputStep::InputStep(World& world, Entity entity, Seconds dt, Run run)
    : own_context_(std::make_shared<DirectContext>(world)),
      context_(*own_context_),
      entity_(entity),
      dt_(dt),
      run_(run) {}

namespace detail {

PoseSource::Node StepContext::node_of(Entity entity) const {
  return make_node(world_, static_cast<const Position*>(read(entity, state_type<Position>)),
                   static_cast<const Rotation*>(read(entity, state_type<Rotation>)),
                   static_cast<const Parent*>(read(entity, state_type<Parent>)));
}

void StepContext::follow_parent(Entity entity, std::span<const StateType* const> types) {
  if (!world_.has<Parent>(entity)) return;
  const std::optional<WorldPose> pose = inherited_pose(entity);
  for (const StateType* type : pose ? types : std::span<const StateType* const>()) {
    void* const value = write(entity, *type);
    if (value != nullptr && type->id == component_id<Position>) *static_cast<Position*>(value) = pose->position;
    if (value != nullptr && type->id == component_id<Rotation>) static_cast<Rotation*>(value)->value = pose->rotation;
  }
}

}  // namespace detail
}  // namespace mayfly
