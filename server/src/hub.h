#pragma once

#include <spdlog/fwd.h>

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "access/authorities.h"
#include "dispatch/dispatch.h"
#include "dispatch/server_recorder.h"
#include "door/doorway.h"
#include "host/own_member.h"
#include "host/world_commands.h"
#include "host/world_host.h"
#include "intake/frame_parser.h"
#include "intake/intake.h"
#include "intake/validators.h"
#include "mayfly/server.h"
#include "peers/monitor.h"
#include "relay/event_log.h"
#include "relay/router.h"
#include "replica/journal.h"
#include "view/session.h"

namespace mayfly::detail {

/// The server's tick, from clients' frames in to their Ticks out. It is handed streams and the time.
class Hub {
 public:
  Hub(Scene& scene, const Network& network, const Schema& schema, const ServerOptions& options,
      const std::string& session_id, spdlog::logger& logger);

  [[nodiscard]] Replica& replica() { return replica_; }
  [[nodiscard]] Validators& validators() { return validators_; }
  [[nodiscard]] Rulebook& rulebook() { return rulebook_; }
  [[nodiscard]] ServerRecorder& recorder() { return recorder_; }
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  [[nodiscard]] WorldHost& world_host() { return host_; }
  // For the store.
  [[nodiscard]] Journal& journal() { return journal_; }
  [[nodiscard]] Router& router() { return router_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }

  /// Call it before the first tick.
  void attach(std::unique_ptr<Archive> archive);
  /// Gives the store what has been done since the last tick, and has it commit. No tick may follow.
  Result<> finish_store(TimePoint now);
  void set_monitor(Monitor* monitor);
  [[nodiscard]] Monitor::Tick census() const;

  void admit(Doorway::Guest guest, TimePoint now);
  void keep_alive(TimePoint now);
  void disconnect_all(const Disconnected& why);

  /// Null for a connection that has ended.
  [[nodiscard]] Session* client_of(Entity connection);
  void set_attributes(Session& client, std::vector<std::string> attributes);
  void set_interest(Session& client, std::vector<InterestQuery> queries, std::uint64_t anchor);

  /// Begins a tick.
  void receive(capture::ServerTick::Cause cause, Seconds dt, TimePoint now);
  /// Ends it.
  void send(TimePoint now);
  /// Sends what has been done since, as a tick of its own.
  void send_last(TimePoint now) {
    begin_tick(capture::ServerTick::TEARDOWN, {}, now);
    send(now);
  }

 private:
  void begin_tick(capture::ServerTick::Cause cause, Seconds dt, TimePoint now);
  /// False means that the guest has been turned away.
  [[nodiscard]] bool apply_login_policy(const Doorway::Guest& guest);
  /// Whether an earlier session of the same identity has ended, and its character has yet to be saved.
  [[nodiscard]] bool follows_logout(const Doorway::Guest& guest);
  void admit_waiting(TimePoint now);
  void receive_frames(Session& client, TimePoint now);
  void follow_link(Session& client);
  void watch_for_stall(Session& client, TimePoint now);
  void dismiss(const Session& client, const Disconnected& why, TimePoint now);
  /// Moves authority as this tick's changes demand.
  void review_authority(TimePoint now);

  World& world_;
  Replicator& replicator_;
  const ServerOptions& options_;
  spdlog::logger& logger_;

  Replica replica_;
  Journal journal_;
  OwnMember own_member_;
  Roster roster_;
  Ties ties_;
  SavedEntities saved_;
  Rulebook rulebook_;
  Authorities authorities_;
  Allotment allotment_;
  Router router_;
  EventLog events_;
  Validators validators_;
  FrameParser frames_;
  Intake intake_;
  Survey survey_;
  WorldHost host_;
  WorldCommands world_commands_;
  std::vector<std::unique_ptr<Session>> sessions_;
  /// Guests that follow a logout. They try again once the tick after `waiting_since_` has ended.
  std::vector<Doorway::Guest> waiting_;
  std::uint64_t waiting_since_ = 0;
  ServerRecorder recorder_;
  Dispatch dispatch_;
  /// Those who have come, or whose attributes or availability have changed, since the last review.
  std::set<PeerId> changed_peers_;

  std::uint64_t tick_ = 0;
  capture::ServerTick::Cause cause_{};
  Monitor* monitor_ = nullptr;
};

}  // namespace mayfly::detail
