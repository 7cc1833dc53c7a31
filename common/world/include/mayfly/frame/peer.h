#pragma once

#include "mayfly/frame/scene.h"

namespace mayfly {

class Capture;

namespace detail {
class Network;
}

/// The common interface of Client and Server. A peer may be used only from the thread that steps it, and game code runs
/// only on that thread.
class Peer {
 public:
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  virtual ~Peer() = default;

  [[nodiscard]] virtual Scene& scene() = 0;
  [[nodiscard]] World& world() { return scene().world(); }

  // As in Scene.
  void step() { scene().step(); }
  void step(TimePoint now) { scene().step(now); }
  void begin_frame() { scene().begin_frame(); }
  void end_frame() { scene().end_frame(); }

  /// Sleeps while still servicing the sockets. Call it between the frames of your own loop.
  virtual void wait(Duration duration) = 0;

  /// The server's frames count from 1. On a client, this is the last tick received on the reliable stream.
  [[nodiscard]] virtual std::uint64_t server_tick() const = 0;
  /// The total over all connections so far.
  [[nodiscard]] virtual Traffic traffic() const = 0;
  [[nodiscard]] virtual Capture& capture() = 0;

 protected:
  Peer() = default;
};

}  // namespace mayfly
