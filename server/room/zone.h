#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mayfly/link_stats.h"
#include "replication/remote_peer.h"
#include "world/frame_hooks.h"

namespace mayfly::detail {

/// What makes a room one of several servers that share a world. mayfly::hosting has the implementation.
class Zone : public FramePacer {
 public:
  /// The number of the tick that is about to begin. It skips those for which the server is too late.
  [[nodiscard]] virtual std::uint64_t next_tick() = 0;
  [[nodiscard]] virtual Duration time_to_next_tick() const = 0;

  // The stages of a tick, in order.

  /// Applies what the other servers have sent, before this one's clients' frames.
  virtual void receive(TimePoint now) = 0;
  /// Returns false if the frame needs no other server, and the caller is to apply it.
  [[nodiscard]] virtual bool forward(RemotePeer& client, const wire::PeerFrame& frame, TimePoint now) = 0;
  /// Called just before the systems run.
  virtual void begin_frame(TimePoint now) = 0;
  /// Sends the other servers their part of the tick, before the store gathers it.
  virtual void send(TimePoint now) = 0;
  /// Applies the neighbours' parts of the same tick, for which it may wait. Nothing of this server's own may change
  /// from here on.
  virtual void await_neighbours(bool may_wait) = 0;
  /// Called when the clients have been sent the tick.
  virtual void end_tick(TimePoint now) = 0;
  /// Call it between ticks, whenever the network has woken.
  virtual void poll() = 0;

  // For the clients of other servers.
  [[nodiscard]] virtual LinkStats link_stats_of(PeerId client) const = 0;
  virtual void set_attributes(PeerId client, const std::vector<std::string>& attributes) = 0;
  virtual void set_interest(PeerId client, const Interest& interest, std::uint64_t anchor) = 0;
  virtual void set_budget(PeerId client, std::size_t bytes_per_tick) = 0;
};

/// State outside the components that goes with an entity to another server, such as its waiting inputs.
struct CarriedState {
  /// The same on every server.
  std::string name;
  /// Returns an empty string if the entity has none.
  std::function<std::string(Entity)> take;
  std::function<void(Entity, const std::string&)> give;
};

}  // namespace mayfly::detail
