#pragma once

#include <utility>
#include <vector>

#include "contact_tracker.h"
#include "slider.h"
#include "space.h"

namespace mayfly::detail {

/// Takes one frame's occupants from where motion has put them to where they may be, and notes their contacts.
class Solver {
 public:
  Solver(Space& space, ContactTracker& tracker) : space_(space), tracker_(tracker), slider_(space) {}

  void solve();

 private:
  struct Pair {
    double order;
    Occupant* first;
    Occupant* second;
  };

  void find_pairs();
  void stop_fast_pairs();
  /// From its start straight to where the walls would let it get.
  Vec2 step_among_walls(const Occupant& body);
  /// Every move of an Active body goes through here, so nothing can push it through a wall.
  void move(Occupant& body, Vec2 step);
  void separate_pairs();
  /// False if they were apart.
  bool separate(Occupant& first, Occupant& second);
  void sense(const Occupant& passive);

  Space& space_;
  ContactTracker& tracker_;
  Slider slider_;
  /// Of Active bodies that are near each other.
  std::vector<Pair> pairs_;
  std::vector<std::pair<Occupant*, Vec2>> stops_;
};

}  // namespace mayfly::detail
