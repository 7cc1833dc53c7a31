#pragma once

#include <cstdint>
#include <vector>

#include "access/access_control.h"
#include "locator.h"
#include "peers/room_peer.h"
#include "region.h"

namespace mayfly::detail {

/// An entity as one peer is allowed to know it. A component that the peer may not read counts as absent, or the peer
/// could use queries to locate hidden entities.
class Subject {
 public:
  Subject(const Replica& replica, const AccessControl& access_control, const Locator& locator, const RoomPeer& peer,
          std::uint32_t slot);

  /// For a child, which shapes find where its root is.
  void move_to(const Point& position) { position_ = position; }

  /// Relative shapes are placed at `anchor`. `margin` moves each boundary in the direction that matches more.
  [[nodiscard]] bool matches(const Constraint& constraint, const Point& anchor, double margin) const;
  [[nodiscard]] const Point& position() const { return position_; }

 private:
  const Replica& replica_;
  const AccessControl& access_control_;
  const RoomPeer& peer_;
  std::uint32_t slot_;
  Point position_;
};

/// Appends every shape that matches() tests with this margin.
void collect_shapes(const Constraint& constraint, double margin, std::vector<Region>& shapes);

/// True if only entities inside one of the constraint's shapes can match.
bool is_local(const Constraint& constraint);

}  // namespace mayfly::detail
