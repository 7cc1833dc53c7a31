#include "space.h"

#include <algorithm>
#include <utility>

#include "travelled.h"

namespace mayfly::detail {

void ColliderState::list(ColliderState& other) {
  // Finding stale entries reads every neighbour, so do it only when the list is full.
  if (neighbours.size() == neighbours.capacity()) {
    std::erase_if(neighbours, [](const Neighbour& listed) { return listed.occupant->generation != listed.generation; });
    neighbours.reserve(neighbours.size() * 3 / 2);
  }
  neighbours.push_back({&other, other.generation, other.type == BodyType::Fixed});
}

void Space::follow(const World& world) {
  for (ColliderState* occupant : present_) occupant->is_present = false;
  for (auto [entity, collider, transform] : world.query<Collider, Transform>())
    follow(world, entity, collider, transform);
  std::erase_if(present_, [this](ColliderState* occupant) {
    if (occupant->is_present) return false;
    remove_proxy(*occupant);
    if (ColliderState*& listed = by_entity_index_[occupant->entity.index]; listed == occupant) listed = nullptr;
    free_.push_back(occupant);
    return true;
  });
  trees_.remove_if([](const GroupTree& group_tree) { return group_tree.count == 0; });
}

void Space::follow(const World& world, Entity entity, const Collider& collider, const Transform& transform) {
  const Body* body = world.find<Body>(entity);
  const BodyType type = body != nullptr ? body->type : BodyType::Fixed;
  if (type == BodyType::PreventCollision) return;

  ColliderState* occupant = find(entity);
  const bool is_alike = occupant != nullptr && occupant->type == type && occupant->collider == collider &&
                        occupant->transform.rotation == transform.rotation &&
                        occupant->transform.scale == transform.scale;
  if (is_alike) {
    occupant->hull.position = transform.position;
    if (!occupant->hull.bounds().is_in_range()) return;
  } else {
    const std::optional<Hull> hull = Hull::of(collider.figure, collider.offset, transform);
    if (!hull) return;
    if (occupant == nullptr) occupant = &admit(entity);
    if (occupant->type != type || occupant->collider.group != collider.group) remove_proxy(*occupant);
    occupant->type = type;
    occupant->hull = *hull;
    occupant->collider = collider;
  }

  const Motion* motion = world.find<Motion>(entity);
  const Travelled* travelled = world.find<Travelled>(entity);
  const bool is_swept = travelled != nullptr && occupant->hull.bounds().swept(-travelled->step).is_in_range();
  occupant->is_present = true;
  occupant->is_asleep = type == BodyType::Active && body->sleeping;
  occupant->has_changed = !is_alike;
  occupant->start = is_swept ? transform.position - travelled->step : transform.position;
  occupant->velocity = motion != nullptr ? motion->velocity : Vec2{};
  occupant->blocked_directions = {};
  update_proxy(*occupant);
}

void Space::update_proxy(ColliderState& occupant) {
  // Limit the look-ahead, since a long box would give a fast body many neighbours that it never comes near.
  const double stride = glm::length(occupant.step());
  const double steps_ahead = stride > 2 * occupant.hull.inner_radius ? 8 * occupant.hull.inner_radius / stride : 4;
  const Bounds path = occupant.hull.bounds().swept(-occupant.step());
  const bool stands_fast = occupant.type == BodyType::Fixed && occupant.step() == Vec2{};
  const double margin = stands_fast ? 0 : occupant.hull.inner_radius;
  const Bounds wanted = Bounds{path.lower - margin, path.upper + margin}.swept(occupant.step() * steps_ahead);
  // Shrink the box of a body that has slowed down.
  const bool has_too_much_margin = glm::distance(occupant.fat_bounds.lower, occupant.fat_bounds.upper) >
                                   4 * glm::distance(wanted.lower, wanted.upper);
  if (occupant.proxy != b2_nullNode && occupant.fat_bounds.contains(path) && !has_too_much_margin) return;
  remove_proxy(occupant);
  occupant.fat_bounds = wanted;
  const CollisionGroup group = occupant.collider.group;
  const bool is_wall = layer_of(occupant) == Layer::Walls;
  search(Layer::Others, group, wanted, [&](ColliderState& other) {
    other.list(occupant);
    if (!is_wall) occupant.list(other);
  });
  if (!is_wall) search(Layer::Walls, group, wanted, [&](ColliderState& wall) { occupant.list(wall); });
  GroupTree& group_tree = tree_of(occupant);
  occupant.proxy = group_tree.tree.CreateProxy(to_box(wanted), &occupant);
  ++group_tree.count;
}

Space::GroupTree& Space::tree_of(const ColliderState& occupant) {
  const Layer layer = layer_of(occupant);
  const CollisionGroup group = occupant.collider.group;
  const auto found = std::ranges::find_if(
      trees_, [&](const GroupTree& group_tree) { return group_tree.layer == layer && group_tree.group == group; });
  return found != trees_.end() ? *found : trees_.emplace_back(layer, group);
}

ColliderState* Space::find(Entity entity) const {
  ColliderState* occupant = entity.index < by_entity_index_.size() ? by_entity_index_[entity.index] : nullptr;
  return occupant != nullptr && occupant->entity == entity ? occupant : nullptr;
}

ColliderState& Space::admit(Entity entity) {
  if (free_.empty()) free_.push_back(&store_.emplace_back());
  ColliderState& occupant = *present_.emplace_back(free_.back());
  free_.pop_back();
  occupant.entity = entity;
  if (entity.index >= by_entity_index_.size()) by_entity_index_.resize(entity.index + 1);
  by_entity_index_[entity.index] = &occupant;
  return occupant;
}

void Space::remove_proxy(ColliderState& occupant) {
  ++occupant.generation;
  occupant.neighbours.clear();
  if (occupant.proxy == b2_nullNode) return;
  GroupTree& group_tree = tree_of(occupant);
  group_tree.tree.DestroyProxy(std::exchange(occupant.proxy, b2_nullNode));
  --group_tree.count;
}

}  // namespace mayfly::detail
