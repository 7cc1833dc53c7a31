#pragma once

#include <functional>
#include <map>
#include <vector>

#include "entity_copier.h"

namespace mayfly::detail {

/// Applies other servers' frames to this server's copies, and removes the copies that nobody keeps up to date.
class BorderReceiver {
 public:
  struct Hooks {
    /// The frame's requests for this server's clients, before its removals.
    std::function<void(const zone::ClientRequest&)> on_client_request;
    /// After everything else in the frame.
    std::function<void(ServerLink&, const zone::Frame&)> on_answers;
  };

  BorderReceiver(ZoneContext& context, EntityCopier& copier, Hooks hooks)
      : context_(context), copier_(copier), hooks_(std::move(hooks)) {}

  /// Applies the frames that have come, up to this tick, as far as their order allows.
  void apply_frames(std::uint64_t last_tick);
  /// Whether a neighbour that is usually on time has yet to send this tick. It is on time if it takes under `limit`.
  [[nodiscard]] bool awaits_frames(Duration limit) const;

  /// Call it at the start of a tick, when this server's own entities may change.
  void begin_tick();
  /// Shows game code the events that have come since the last call. Call it after the tick's arrivals.
  void post_events();

  /// The copy has a new owner, which has yet to say so itself.
  void expect_state(std::uint32_t slot, ServerId owner);
  /// The copies of dead servers that are tied to this server's clients.
  [[nodiscard]] std::vector<std::uint64_t> tied_orphans() const;
  void note_death() { has_orphans_ = true; }

 private:
  struct Doubt {
    TimePoint due;
    /// Not 0 for a server that has sent an older version than the copy's. Otherwise the copy's owner is asked.
    ServerId server = 0;
  };
  struct RemovedParent {
    std::uint64_t child;
    std::uint64_t parent;
    RemovalReason reason;
  };

  [[nodiscard]] bool must_wait(const ServerLink::Stamped<zone::Frame>& frame) const;
  void apply(ServerLink& link, const ServerLink::Stamped<zone::Frame>& stamped);
  void apply(ServerId sender, const zone::EntityState& state);
  void apply(ServerId sender, const zone::Removal& removal);
  void apply_handover(ServerId sender, const zone::Location& handed, std::uint64_t tick);
  void remove(std::uint32_t slot, RemovalReason reason);
  /// For an entity that has gone with its server.
  void remove_lost(std::uint32_t slot);
  void each_copy(const std::function<void(std::uint32_t slot, ServerId owner)>& visit) const;
  void remove_orphans();
  void send_doubts();

  ZoneContext& context_;
  EntityCopier& copier_;
  Hooks hooks_;
  std::vector<zone::Event> unposted_events_;
  std::vector<RemovedParent> removed_parents_;
  std::map<std::uint64_t, Doubt> doubts_;
  bool has_orphans_ = false;
  /// When the world was last seen to be recovering.
  TimePoint unsettled_at_{};
};

}  // namespace mayfly::detail
