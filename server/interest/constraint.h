#pragma once

#include <cstdint>
#include <vector>

#include "access/access_control.h"
#include "locator.h"
#include "peers/room_peer.h"
#include "region.h"

namespace mayfly::detail {

/// An entity as one peer may know it. A constraint cannot tell a component that the peer may not read from one that is
/// not there, or its queries could find out where a hidden thing is.
class Subject {
 public:
  Subject(const Replica& replica, const AccessControl& access_control, const Locator& locator, const RoomPeer& peer,
          std::uint32_t slot);

  /// `anchor` is what relative shapes follow. `margin` moves each edge so that more matches.
  [[nodiscard]] bool matches(const Constraint& constraint, const Point& anchor, double margin) const;
  [[nodiscard]] const Point& position() const { return position_; }

 private:
  const Replica& replica_;
  const AccessControl& access_control_;
  const RoomPeer& peer_;
  std::uint32_t slot_;
  Point position_;
};

/// Appends each edge that matches() draws with this margin.
void collect_shapes(const Constraint& constraint, double margin, std::vector<Region>& shapes);

/// Whether only entities inside one of its shapes can match.
bool is_local(const Constraint& constraint);

}  // namespace mayfly::detail
