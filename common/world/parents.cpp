#include "mayfly/parents.h"

namespace mayfly {

Entity parent_of(const World& world, Entity child) {
  const auto* link = world.find<Parent>(child);
  return link != nullptr ? world.entity_with(link->entity) : Entity{};
}

std::vector<Entity> children_of(const World& world, Entity parent) {
  std::vector<Entity> children;
  const EntityId id = world.id_of(parent);
  for (auto [child, link] : world.query<Parent>()) {
    if (id.value != 0 && link.entity == id) children.push_back(child);
  }
  return children;
}

std::optional<WorldPose> world_pose(const World& world, Entity entity) {
  return detail::WorldPoses(world).pose_of(entity);
}

Parent parent_in_place(const World& world, Entity child, Entity parent) {
  const std::optional<WorldPose> inner = world_pose(world, child);
  const std::optional<WorldPose> outer = world_pose(world, parent);
  if (!inner || !outer) detail::misuse({"parent_in_place() needs two entities that have a Position"});
  if (world.id_of(parent).value == 0)
    detail::misuse({"a local entity cannot be a parent: make it with World::spawn()"});
  const Quat back = inverse(outer->rotation);
  return {world.id_of(parent), back * (inner->position - outer->position), back * inner->rotation};
}

namespace detail {

PoseSource::Node PoseSource::make_node(const World& world, const Position* position, const Rotation* rotation,
                                       const Parent* link) {
  return {position != nullptr ? std::optional(*position) : std::nullopt,
          rotation != nullptr ? normalized(rotation->value) : no_rotation,
          link != nullptr ? world.entity_with(link->entity) : Entity{}, link != nullptr ? *link : Parent{}};
}

std::optional<WorldPose> PoseSource::pose_of(Entity entity, int depth) const {
  const Node node = node_of(entity);
  if (std::optional<WorldPose> inherited = inherit(node, depth)) return inherited;
  return node.position ? std::optional(WorldPose{*node.position, node.rotation}) : std::nullopt;
}

// The depth is checked because a peer's own write may form a cycle until the server refuses it.
std::optional<WorldPose> PoseSource::inherit(const Node& node, int depth) const {
  if (!node.parent || node.link.own_position || depth == max_parent_depth) return std::nullopt;
  const std::optional<WorldPose> outer = pose_of(node.parent, depth + 1);
  return outer ? std::optional(outer->place(node.link)) : std::nullopt;
}

}  // namespace detail
}  // namespace mayfly
