#pragma once

#include "mayfly/frame/scene.h"

namespace mayfly {

class Capture;

namespace detail {
class Network;
}

/// What a Client and a Server have in common. Game code runs only on the thread that steps the peer, and only that
/// thread may use it.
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

  /// Sleeps between the frames of your own loop, and serves the sockets meanwhile.
  virtual void wait(Duration duration) = 0;

  /// The server's frames count from 1. A client knows the last one in which it was told something.
  [[nodiscard]] virtual std::uint64_t server_tick() const = 0;
  /// Over all of its connections so far.
  [[nodiscard]] virtual Traffic traffic() const = 0;
  [[nodiscard]] virtual Capture& capture() = 0;

 protected:
  Peer() = default;
};

}  // namespace mayfly
