#pragma once

#include <utility>
#include <vector>

#include "contact_tracker.h"
#include "slider.h"
#include "space.h"

namespace mayfly::detail {

/// Resolves one frame's collisions: corrects the positions that motion produced, and records the contacts.
class Solver {
 public:
  Solver(Space& space, ContactTracker& tracker) : space_(space), tracker_(tracker), slider_(space) {}

  void solve();

 private:
  struct Pair {
    double order;
    ColliderState* first;
    ColliderState* second;
  };

  void find_pairs();
  void stop_fast_pairs();
  /// The body's net displacement in this frame, after sliding along walls.
  Vec2 step_among_walls(const ColliderState& body);
  /// Every move of an Active body uses this, so that nothing can push it through a wall.
  void move(ColliderState& body, Vec2 step);
  void separate_pairs();
  /// Returns false if the bodies did not overlap.
  bool separate(ColliderState& first, ColliderState& second);
  void sense(const ColliderState& passive);

  Space& space_;
  ContactTracker& tracker_;
  Slider slider_;
  /// Broad-phase pairs of Active bodies.
  std::vector<Pair> pairs_;
  std::vector<std::pair<ColliderState*, Vec2>> stops_;
};

}  // namespace mayfly::detail
