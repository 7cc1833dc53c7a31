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

/// A collider that takes part. What its neighbours read comes first, in two cache lines.
struct alignas(64) Occupant {
  struct Neighbour {
    Occupant* occupant;
    /// It counts only until that is filed again.
    std::uint32_t filing;
    bool is_wall;
  };

  Entity entity;
  std::uint32_t filing = 0;
  BodyType type = BodyType::Fixed;
  // The next four are for one frame.
  bool is_present = false;
  bool is_asleep = false;
  /// It is not where, or as, the last frame left it.
  bool has_changed = false;
  /// Before MotionSystem moved it.
  Vec2 start{};
  Hull hull;

  Vec2 velocity{};
  /// The latest directions in this frame in which it has been pushed by something that would not give way.
  std::array<Vec2, 2> braces{};
  std::int32_t proxy = b2_nullNode;
  /// Its box in the tree, which has room to move in.
  Bounds room{};
  /// Those that it can meet, and whose rooms overlap its own. Walls keep none.
  std::vector<Neighbour> neighbours;

  // What the hull was made from. The transform is as the last frame left it.
  Transform transform;
  Collider collider;

  void list(Occupant& other);
  [[nodiscard]] Vec2 step() const { return hull.position - start; }
};

/// A world's colliders, in trees that find those near a place. Each collision group has its own, so a crowd that cannot
/// meet itself costs no pairs. So do its walls, which most questions are about and which seldom move. Searching a tree
/// costs more the larger the world is, so an occupant does it only when it leaves its room.
class Space {
 public:
  enum class Layer : std::uint8_t { Walls, Others };

  /// Takes in what the game and MotionSystem have done since the last call.
  void follow(const World& world);
  /// Call it when an occupant's hull has moved.
  void refile(Occupant& occupant);

  [[nodiscard]] std::span<Occupant* const> occupants() const { return present_; }
  [[nodiscard]] Occupant* find(Entity entity) const;

  /// Visits those that meet `group` and whose path in this frame crosses `bounds`, and some whose path is only near.
  /// `asker` is null, or of that group, and is left out.
  template <class Visit>
  void each_near(const Occupant* asker, Layer layer, CollisionGroup group, const Bounds& bounds, Visit visit) const {
    if (asker == nullptr || !asker->room.contains(bounds))
      return search(layer, group, bounds, [&](Occupant& found) {
        if (&found != asker) visit(found);
      });
    for (const auto [neighbour, filing, is_wall] : asker->neighbours) {
      if (is_wall == (layer == Layer::Walls) && neighbour->filing == filing) visit(*neighbour);
    }
  }

  /// `visit` returns the share of the way that is still of interest.
  template <class Visit>
  void each_along(const Ray& ray, Visit visit) const {
    // A tree's margin covers a float's error only so far out.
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
      visit(*static_cast<Occupant*>(tree.GetUserData(proxy)));
      return true;
    }
    float RayCastCallback(const b2RayCastInput& /*input*/, std::int32_t proxy) {
      return static_cast<float>(visit(*static_cast<Occupant*>(tree.GetUserData(proxy)))) + 1e-6F;
    }

    const b2DynamicTree& tree;
    Visit& visit;
  };

  static b2Vec2 to_point(Vec2 point) { return {static_cast<float>(point.x), static_cast<float>(point.y)}; }
  static b2AABB to_box(const Bounds& bounds) { return {to_point(bounds.lower), to_point(bounds.upper)}; }
  GroupTree& tree_of(const Occupant& occupant);
  static Layer layer_of(const Occupant& occupant) {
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
  Occupant& admit(Entity entity);
  void unfile(Occupant& occupant);

  std::list<GroupTree> trees_;
  /// The trees point into it.
  std::deque<Occupant> store_;
  std::vector<Occupant*> free_;
  std::vector<Occupant*> present_;
  std::vector<Occupant*> by_entity_index_;
};

}  // namespace mayfly::detail
