#pragma once

#include <box2d/b2_dynamic_tree.h>

#include <array>
#include <cstdint>
#include <deque>
#include <list>
#include <span>
#include <vector>

#include "hull.h"
#include "mayfly/gameplay/collision.h"

namespace mayfly::detail {

/// A collider in the Space. The members that its neighbours read come first, to fit in two cache lines.
struct alignas(64) ColliderState {
  struct Neighbour {
    ColliderState* occupant;
    /// The neighbour's `generation` when it was listed. The entry is stale once the two differ.
    std::uint32_t generation;
    bool is_wall;
  };

  Entity entity;
  std::uint32_t generation = 0;
  BodyType type = BodyType::Fixed;
  // The next four members are set again in each frame.
  bool is_present = false;
  bool is_asleep = false;
  /// The position, shape or type differs from the last frame's.
  bool has_changed = false;
  /// The position before MotionSystem moved it.
  Vec2 start{};
  Hull hull;

  Vec2 velocity{};
  /// The last two directions in which something immovable pushed it in this frame.
  std::array<Vec2, 2> blocked_directions{};
  std::int32_t proxy = b2_nullNode;
  /// Its box in the tree, enlarged so that small moves need no reinsertion.
  Bounds fat_bounds{};
  /// The colliders that it can collide with and whose `fat_bounds` overlaps its own. Empty for walls.
  std::vector<Neighbour> neighbours;

  // The inputs that `hull` was built from. `transform` is as of the end of the last frame.
  Transform transform;
  Collider collider;

  void list(ColliderState& other);
  [[nodiscard]] Vec2 step() const { return hull.position - start; }
};

/// The broad phase: a world's colliders in AABB trees.
///
/// Each collision group has its own tree, so a crowd that does not collide with itself generates no pairs. A group's
/// walls (Fixed colliders) have another, since most queries are for them and they seldom move. A tree search gets
/// slower as the world grows, so a collider caches its neighbours, and searches only when it leaves its enlarged box.
class Space {
 public:
  enum class Layer : std::uint8_t { Walls, Others };

  /// Reads the changes that the game and MotionSystem have made since the last call.
  void follow(const World& world);
  /// Call it when an occupant's hull has moved.
  void update_proxy(ColliderState& occupant);

  [[nodiscard]] std::span<ColliderState* const> occupants() const { return present_; }
  [[nodiscard]] ColliderState* find(Entity entity) const;

  /// Visits the colliders that collide with `group` and whose path in this frame crosses `bounds`, plus some near
  /// misses. `asker` is skipped. It must be null or belong to `group`.
  template <class Visit>
  void each_near(const ColliderState* asker, Layer layer, CollisionGroup group, const Bounds& bounds,
                 Visit visit) const {
    if (asker == nullptr || !asker->fat_bounds.contains(bounds))
      return search(layer, group, bounds, [&](ColliderState& found) {
        if (&found != asker) visit(found);
      });
    for (const auto [neighbour, generation, is_wall] : asker->neighbours) {
      if (is_wall == (layer == Layer::Walls) && neighbour->generation == generation) visit(*neighbour);
    }
  }

  /// Visits the colliders near the ray. `visit` returns the fraction of the ray that still needs searching.
  template <class Visit>
  void each_along(const Ray& ray, Visit visit) const {
    // Beyond this distance, float error exceeds the tree's margin.
    constexpr double exact_within = 1e5;
    const bool suits_floats =
        glm::length(ray.from) + glm::length(ray.to) < exact_within && glm::distance(ray.from, ray.to) > 1;
    for (const GroupTree& group_tree : trees_) {
      if ((group_tree.group.category & ray.mask) == 0) continue;
      Visitor<Visit> visitor{group_tree.tree, visit};
      suits_floats ? group_tree.tree.RayCast(&visitor, {to_point(ray.from), to_point(ray.to), 1})
                   : group_tree.tree.Query(&visitor, to_box(Bounds{ray.from, ray.from}.swept(ray.to - ray.from)));
    }
  }

 private:
  struct GroupTree {
    GroupTree(Layer of_layer, CollisionGroup of_group) : layer(of_layer), group(of_group) {}

    Layer layer;
    CollisionGroup group;
    b2DynamicTree tree;
    std::size_t count = 0;
  };

  template <class Visit>
  struct Visitor {
    bool QueryCallback(std::int32_t proxy) {
      visit(*static_cast<ColliderState*>(tree.GetUserData(proxy)));
      return true;
    }
    float RayCastCallback(const b2RayCastInput& /*input*/, std::int32_t proxy) {
      return static_cast<float>(visit(*static_cast<ColliderState*>(tree.GetUserData(proxy)))) + 1e-6F;
    }

    const b2DynamicTree& tree;
    Visit& visit;
  };

  static b2Vec2 to_point(Vec2 point) { return {static_cast<float>(point.x), static_cast<float>(point.y)}; }
  static b2AABB to_box(const Bounds& bounds) { return {to_point(bounds.lower), to_point(bounds.upper)}; }
  GroupTree& tree_of(const ColliderState& occupant);
  static Layer layer_of(const ColliderState& occupant) {
    return occupant.type == BodyType::Fixed ? Layer::Walls : Layer::Others;
  }

  template <class Visit>
  void search(Layer layer, CollisionGroup group, const Bounds& bounds, Visit visit) const {
    for (const GroupTree& group_tree : trees_) {
      if (group_tree.layer != layer || !group_tree.group.meets(group)) continue;
      Visitor<Visit> visitor{group_tree.tree, visit};
      group_tree.tree.Query(&visitor, to_box(bounds));
    }
  }

  void follow(const World& world, Entity entity, const Collider& collider, const Transform& transform);
  ColliderState& admit(Entity entity);
  void remove_proxy(ColliderState& occupant);

  std::list<GroupTree> trees_;
  /// A deque, because the trees hold pointers to its elements.
  std::deque<ColliderState> store_;
  std::vector<ColliderState*> free_;
  std::vector<ColliderState*> present_;
  std::vector<ColliderState*> by_entity_index_;
};

}  // namespace mayfly::detail
