#pragma once

#include <cstdint>
#include <memory>

#include "mayfly/client.h"
#include "mayfly/graphics.h"

namespace mayfly {

/// Which two axes of Position map to a Transform's x and y.
enum class Plane : std::uint8_t { XZ, XY };

struct DebugOptions {
  bool colliders{true};
  /// Drawn as the distance covered in a quarter of a second. Without a Motion, it is estimated from the Transform.
  bool velocities{true};
  bool ids{true};
  /// On a server, shows which clients write each entity. On a client, shows only what that client writes.
  bool authority{true};
  /// The shapes in the Interest components that this peer may read.
  bool interest{true};
  /// A ring on each entity for which an update has just been received.
  bool updates{true};
  /// Round-trip time, bandwidth, and the time spent in each system.
  bool graphs{true};
  Plane plane{Plane::XZ};
};

/// A Draw system for a debug overlay on top of a GraphicsSystem, which must outlive it. Entities are marked at their
/// Transform. Toggle it with set_enabled(); it costs nothing while disabled.
class DebugSystem final : public System {
 public:
  DebugSystem(Client& client, const GraphicsSystem& graphics, DebugOptions options = {});
  /// For a server, which has no round-trip graph.
  DebugSystem(Peer& peer, const GraphicsSystem& graphics, DebugOptions options = {});
  ~DebugSystem() override;

  /// May be changed at any time.
  DebugOptions shows;

  void update(World& world, const Frame& frame) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mayfly
