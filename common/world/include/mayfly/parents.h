#pragma once

#include <optional>
#include <vector>

#include "mayfly/reactive/world.h"
#include "mayfly/vectors.h"

// Reads the relations that the Parent component sets up. These work on a server and on a client.
namespace mayfly {

/// The most ancestors that an entity may have.
inline constexpr int max_parent_depth = 16;

struct WorldPose {
  Position position{};
  Quat rotation{no_rotation};

  /// The pose of a child of an entity with this pose.
  [[nodiscard]] WorldPose place(const Parent& link) const {
    return {position + rotation * link.offset, rotation * link.rotation};
  }
};

/// Null unless this peer has the entity's parent.
[[nodiscard]] Entity parent_of(const World& world, Entity child);
/// It takes time in proportion to the number of Parent components in the world.
[[nodiscard]] std::vector<Entity> children_of(const World& world, Entity parent);

/// Where an entity is now, including this frame's writes to its ancestors. Empty if neither it nor an ancestor that it
/// follows has a Position.
[[nodiscard]] std::optional<WorldPose> world_pose(const World& world, Entity entity);

/// A Parent that leaves `child` where it is. Both must have a world_pose(), and `parent` must be replicated.
[[nodiscard]] Parent parent_in_place(const World& world, Entity child, Entity parent);

namespace detail {

/// The values from which a pose is composed: the world's, or those that are predicted, drawn or rewound.
class PoseSource {
 public:
  struct Node {
    std::optional<Position> position;
    Quat rotation{no_rotation};
    /// Null for an entity with no parent.
    Entity parent{};
    Parent link{};
  };

  virtual ~PoseSource() = default;
  [[nodiscard]] virtual Node node_of(Entity entity) const = 0;

  [[nodiscard]] std::optional<WorldPose> pose_of(Entity entity) const { return pose_of(entity, 0); }
  /// Empty unless the entity follows a parent that has a pose.
  [[nodiscard]] std::optional<WorldPose> inherited_pose(Entity entity) const { return inherit(node_of(entity), 0); }

 protected:
  /// Any of the values may be null.
  static Node make_node(const World& world, const Position* position, const Rotation* rotation, const Parent* link);

 private:
  [[nodiscard]] std::optional<WorldPose> pose_of(Entity entity, int depth) const;
  [[nodiscard]] std::optional<WorldPose> inherit(const Node& node, int depth) const;
};

class WorldPoses final : public PoseSource {
 public:
  explicit WorldPoses(const World& world) : world_(world) {}

  [[nodiscard]] Node node_of(Entity entity) const override {
    return make_node(world_, world_.find<Position>(entity), world_.find<Rotation>(entity), world_.find<Parent>(entity));
  }

 private:
  const World& world_;
};

}  // namespace detail
}  // namespace mayfly
