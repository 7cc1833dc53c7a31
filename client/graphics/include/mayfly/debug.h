#pragma once

#include <cstdint>
#include <memory>

#include "mayfly/client.h"
#include "mayfly/graphics.h"

namespace mayfly {

/// The two axes of Position that are a Transform's x and y.
enum class Plane : std::uint8_t { XZ, XY };

struct DebugOptions {
  bool colliders{true};
  /// As the way that it covers in a quarter of a second. Without a Motion, it is measured from the Transform.
  bool velocities{true};
  bool ids{true};
  /// A server names the clients that write each entity. A client can name only what it writes itself.
  bool authority{true};
  /// The shapes in the Interest components that this peer may read.
  bool interest{true};
  /// A ring on each entity for which an update has just been received.
  bool updates{true};
  /// Round trip, bytes and the time in each system.
  bool graphs{true};
  Plane plane{Plane::XZ};
};

/// A Draw system that shows what the game does not, over a GraphicsSystem that must outlive it. Entities are marked at
/// their Transform. Switch it with set_enabled(); while it is off it costs nothing.
class DebugSystem final : public System {
 public:
  DebugSystem(Client& client, const GraphicsSystem& graphics, DebugOptions options = {});
  /// For a server, which has no round trip.
  DebugSystem(Peer& peer, const GraphicsSystem& graphics, DebugOptions options = {});
  ~DebugSystem() override;

  /// They may be changed at any time.
  DebugOptions shows;

  void update(World& world, const Frame& frame) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mayfly
