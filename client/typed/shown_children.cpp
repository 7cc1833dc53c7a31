#include "shown_children.h"

#include <algorithm>
#include <utility>

namespace mayfly::detail {

Entity ShownChildren::drawn_parent(Entity entity) const {
  if (!links_.is_shown(entity)) return {};
  const Parent& link = world_.get<Interpolated<Parent>>(entity).value;
  const Entity parent = WorldAccess::replicator(world_).projection().entity_with(link.entity.value);
  const bool is_drawn = world_.alive(parent) || world_.has<Interpolated<Position>>(parent);
  return is_drawn && !link.own_position ? parent : Entity{};
}

std::optional<WorldPose> ShownChildren::drawn_pose(Entity entity) const {
  const auto* position = world_.find<Interpolated<Position>>(entity);
  const auto* rotation = world_.find<Interpolated<Rotation>>(entity);
  if (position == nullptr) return std::nullopt;
  return WorldPose{position->value, rotation != nullptr ? normalized(rotation->value.value) : no_rotation};
}

void ShownChildren::follow_links() {
  for (auto [entity] : world_.query<With<Interpolated<Parent>>>()) {
    if (drawn_parent(entity)) children_.try_emplace(entity);
  }
  for (auto& [entity, child] : children_) {
    const Entity parent = world_.exists(entity) ? drawn_parent(entity) : Entity{};
    if (std::exchange(child.parent, parent) != parent && world_.exists(entity)) child.leaves_from = drawn_pose(entity);
  }
}

void ShownChildren::draw(Seconds dt) {
  ++draw_count_;
  for (auto& [entity, child] : children_) place(entity, child, dt);
  std::erase_if(children_, [this](const auto& item) {
    const auto& [entity, child] = item;
    const bool stays = child.parent || (child.glide_left > Seconds{} && positions_.is_shown(entity));
    if (!stays) forget(entity);
    return !stays;
  });
}

void ShownChildren::place(Entity entity, Child& child, Seconds dt) {
  if (std::exchange(child.drawn_in, draw_count_) == draw_count_) return;
  const std::optional<WorldPose> from = std::exchange(child.leaves_from, std::nullopt);
  std::optional<WorldPose> pose;
  if (child.parent) {
    if (const auto outer = children_.find(child.parent); outer != children_.end())
      place(outer->first, outer->second, dt);
    pose = drawn_pose(child.parent);
    if (!pose) pose = world_pose(world_, child.parent);
    if (pose) pose = pose->place(world_.get<Interpolated<Parent>>(entity).value);
  }
  const bool is_attached = pose.has_value();
  if (!is_attached && positions_.is_shown(entity)) pose = drawn_pose(entity);
  if (!pose) return;
  if (!is_attached && !rotations_.is_shown(entity)) pose->rotation = no_rotation;

  if (from) start_glide(entity, child, *from, *pose);
  if (!from) child.glide_left = std::max(child.glide_left - dt, Seconds{});
  if (child.glide_left > Seconds{}) {
    const double left = child.glide_left / glide_time_;
    const double eased = left * left * (3 - 2 * left);
    *pose = {pose->position + child.offset * eased, blend(no_rotation, child.turn, eased) * pose->rotation};
  }
  *static_cast<Position*>(positions_.show(entity)) = pose->position;
  static_cast<Rotation*>(rotations_.show(entity))->value = pose->rotation;
}

// A local value is drawn ahead of a remote parent, so the distance between the two says nothing about a teleport.
void ShownChildren::start_glide(Entity entity, Child& child, const WorldPose& from, const WorldPose& to) {
  const ShownValues::Local local = positions_.find_local(entity);
  const bool snaps =
      local.has_teleported ? *local.has_teleported : positions_.is_teleport(&from.position, &to.position);
  child.offset = from.position - to.position;
  child.turn = from.rotation * inverse(to.rotation);
  child.glide_left = snaps ? Seconds{} : glide_time_;
}

void ShownChildren::forget(Entity entity) {
  if (!positions_.is_shown(entity)) positions_.hide(entity);
  if (!rotations_.is_shown(entity)) rotations_.hide(entity);
}

void ShownChildren::clear() {
  for (const auto& [entity, child] : children_) forget(entity);
  children_.clear();
}

}  // namespace mayfly::detail
