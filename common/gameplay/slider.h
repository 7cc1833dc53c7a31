#pragma once

#include <span>
#include <vector>

#include "overlap.h"
#include "space.h"
#include "sweep.h"

namespace mayfly::detail {

/// Slides hulls along the walls (Fixed colliders) in their path. Walls are ordered by geometry alone, so two peers get
/// the same result whatever order they added them in.
class Slider {
 public:
  struct Push {
    ColliderState* wall;
    Overlap overlap;
  };

  explicit Slider(const Space& space) : space_(space) {}

  /// Returns one push per wall hit, valid until the next call. `owner` is null for a hull that is not in the Space.
  std::span<const Push> slide(const ColliderState* owner, Hull& hull, CollisionGroup group, Vec2 step);

 private:
  void sweep_along(Hull& hull, CollisionGroup group, Vec2 step);
  /// Returns false if the hull overlapped no wall.
  bool push_out(Hull& hull, CollisionGroup group);
  void note(ColliderState& wall, const Overlap& overlap);

  const Space& space_;
  const ColliderState* owner_ = nullptr;
  std::vector<Push> pushes_;
  std::vector<Push> overlaps_;
};

}  // namespace mayfly::detail
