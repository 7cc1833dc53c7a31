#pragma once

#include <spdlog/fwd.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "access/authority_table.h"
#include "base/registration.h"
#include "frames/client_frame_applier.h"
#include "frames/frame_parser.h"
#include "frames/validators.h"
#include "host/local_peer.h"
#include "host/request_dispatcher.h"
#include "host/world_commands.h"
#include "host/world_host.h"
#include "mayfly/server_options.h"
#include "peers/monitor.h"
#include "protocol/journal.h"
#include "replication/remote_peer.h"
#include "routing/event_log.h"
#include "routing/router.h"
#include "server_recorder.h"
#include "sessions/acceptor.h"
#include "tick_sender.h"
#include "zone.h"

namespace mayfly::detail {

/// Runs a room's tick, from clients' frames in to their Ticks out. It is handed the streams of admitted clients.
class TickProcessor {
 public:
  TickProcessor(Scene& scene, const Clock& clock, const Schema& schema, const ServerOptions& options,
                const std::string& session_id, spdlog::logger& logger);

  [[nodiscard]] Replica& replica() { return replica_; }
  [[nodiscard]] const SchemaModel& model() const { return replica_.model(); }
  [[nodiscard]] Validators& validators() { return validators_; }
  [[nodiscard]] AccessControl& access_control() { return access_control_; }
  [[nodiscard]] ServerRecorder& recorder() { return recorder_; }
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  [[nodiscard]] WorldHost& world_host() { return host_; }
  [[nodiscard]] const Ties& ties() const { return ties_; }
  [[nodiscard]] Fog& fog() { return fog_; }
  /// The queries given to set_interest().
  [[nodiscard]] std::vector<AnchoredQuery> queries_set_for(const RemotePeer& client) const {
    return context_.interests.given_to(client.id());
  }

  // For the store.
  [[nodiscard]] Journal& journal() { return journal_; }
  [[nodiscard]] Router& router() { return router_; }
  [[nodiscard]] const PeerTable& peers() const { return peer_table_; }

  /// Call it before the first tick.
  void attach(std::unique_ptr<EntityStore> entity_store);
  /// Passes the store the changes since the last tick. No tick may follow.
  void gather_last_changes(TimePoint now);
  /// The same, and then commits.
  Result<> finish_store(TimePoint now);
  /// Unloads a keyed entity that another room wants, for the client `name`. If that client is here, logs it out first.
  void give_up_entity(std::uint64_t entity, const std::string& name);
  /// Whether the entity is tied to a client of that name whose link is up.
  [[nodiscard]] bool is_in_play(std::uint64_t entity, const std::string& name) const;
  /// Whether only the game's own systems have any use for another tick.
  [[nodiscard]] bool is_idle() const;
  void set_monitor(Monitor* monitor);
  [[nodiscard]] Monitor::Tick count_peers() const;

  void admit(PendingConnection pending, TimePoint now);
  void keep_alive(TimePoint now);
  void disconnect_all(const Disconnected& why);

  /// Null for a connection that has ended.
  [[nodiscard]] RoomPeer* peer_of(Entity connection);
  /// Also null for a client of another server.
  [[nodiscard]] RemotePeer* client_of(Entity connection);
  [[nodiscard]] std::optional<LinkStats> link_stats_of(Entity connection);
  /// Whether Access lets a client read a component. False for a connection that has ended.
  [[nodiscard]] bool may_read(Entity connection, std::uint64_t entity, std::uint32_t component);
  void set_attributes(RemotePeer& client, std::vector<std::string> attributes);
  void set_interest(RemotePeer& client, std::vector<InterestQuery> queries, std::uint64_t anchor);
  /// Calls `hook` in each tick, after the game's last write and before anything is sent.
  [[nodiscard]] Registration before_sending(std::function<void()> hook);

  /// A re-run must not change the store of the server that it repeats.
  void forbid_store_files() { may_open_store_files_ = false; }
  [[nodiscard]] bool may_open_store_files() const { return may_open_store_files_; }

  // For lag compensation.
  /// Links are probed four times a second from the first call on.
  void measure_links() { measures_links_ = true; }
  /// For a re-run, whose links are not measured.
  void set_link_stats(PeerId client, const LinkStats& stats);
  [[nodiscard]] TickContext& context() { return context_; }

  // For a world that servers share.
  struct ZoneParts {
    World& world;
    Replicator& replicator;
    PeerTable& peers;
    Ties& ties;
    Hierarchy& hierarchy;
    AuthorityTable& authorities;
    AuthorityBalancer& balancer;
    EventLog& events;
    WorldCommands& world_commands;
    RequestDispatcher& dispatcher;
    ClientFrameApplier& frame_applier;
    const std::vector<std::unique_ptr<RemotePeer>>& clients;
    const std::vector<std::weak_ptr<CarriedState>>& carried_states;
  };
  [[nodiscard]] ZoneParts zone_parts() {
    return {world_,  replicator_,     peer_table_, ties_,          hierarchy_, authorities_,   balancer_,
            events_, world_commands_, dispatcher_, frame_applier_, clients_,   carried_states_};
  }
  /// Call it before the first tick.
  void attach(std::unique_ptr<Zone> zone, bool starts_world) {
    zone_ = std::move(zone);
    starts_world_ = starts_world;
  }
  /// Null unless servers share the world.
  [[nodiscard]] Zone* zone() const { return zone_.get(); }
  [[nodiscard]] bool starts_world() const { return starts_world_; }
  [[nodiscard]] Registration carry(CarriedState state);
  /// Reviews the peer's authority later in this tick.
  void note_changed(PeerId peer) { changed_peers_.insert(peer); }
  void note_retimed(PeerId peer) { retimed_peers_.push_back(peer); }
  /// Ends all that a client had here, and removes its connection entity.
  void remove_peer(const RoomPeer& client, TimePoint now);

  /// Begins a tick.
  void receive(capture::ServerTick::Cause cause, Seconds dt, TimePoint now);
  /// Ends the tick.
  void send(TimePoint now);
  /// Sends the changes made since the last tick, as one more tick.
  void send_last(TimePoint now) {
    begin_tick(capture::ServerTick::TEARDOWN, {}, now);
    send(now);
  }

 private:
  void begin_tick(capture::ServerTick::Cause cause, Seconds dt, TimePoint now);
  /// Applies what the server's own game code has done since the last call.
  void flush(TimePoint now);
  /// False means that the client has been refused.
  [[nodiscard]] bool apply_login_policy(const PendingConnection& pending);
  /// Whether an earlier session of the same identity has ended, and its character has yet to be saved.
  [[nodiscard]] bool follows_logout(const PendingConnection& pending);
  void admit_waiting(TimePoint now);
  void receive_frames(RemotePeer& client, TimePoint now);
  void run_sending_hooks();
  /// The last changes to this server's own entities in a tick.
  void settle(TimePoint now);
  void probe_link(RemotePeer& client, TimePoint now);
  /// Gives each row the interval of its writer.
  void update_intervals();
  void follow_link(RemotePeer& client);
  void watch_for_stall(RemotePeer& client, TimePoint now);
  void remove_client(const RemotePeer& client, const Disconnected& why, TimePoint now);
  /// Reassigns authority after this tick's changes.
  void review_authority(TimePoint now);

  World& world_;
  Replicator& replicator_;
  const ServerOptions& options_;
  spdlog::logger& logger_;

  PendingRequests own_requests_;
  Replica replica_;
  Journal journal_;
  LocalPeer local_peer_;
  PeerTable peer_table_;
  Ties ties_;
  Hierarchy hierarchy_{journal_};
  Fog fog_{journal_, hierarchy_};
  SavedEntities saved_;
  AccessControl access_control_;
  AuthorityTable authorities_;
  AuthorityBalancer balancer_;
  Router router_;
  EventLog events_;
  Validators validators_;
  FrameParser frames_;

  TickContext context_;
  WorldHost host_;
  WorldCommands world_commands_;
  RequestDispatcher dispatcher_{router_, world_commands_};
  ClientFrameApplier frame_applier_;
  std::vector<std::unique_ptr<RemotePeer>> clients_;
  /// Clients held back by follows_logout(). They are retried once the tick after `waiting_since_` has ended.
  std::vector<PendingConnection> waiting_;
  std::uint64_t waiting_since_ = 0;
  ServerRecorder recorder_;
  TickSender tick_sender_;
  /// The peers that joined, or whose attributes or availability changed, since the last review_authority().
  std::set<PeerId> changed_peers_;

  /// The clients whose WriterInterval has changed in this tick.
  std::vector<PeerId> retimed_peers_;
  Journal::Stamp flushed_at_ = 0;
  bool has_uneven_writers_ = false;
  bool measures_links_ = false;
  bool may_open_store_files_ = true;
  std::vector<std::weak_ptr<std::function<void()>>> sending_hooks_;

  std::uint64_t tick_ = 0;
  capture::ServerTick::Cause cause_{};
  Monitor* monitor_ = nullptr;
  bool starts_world_ = true;
  std::vector<std::weak_ptr<CarriedState>> carried_states_;
  /// Declared last, since it uses the other members until it is destroyed.
  std::unique_ptr<Zone> zone_;
};

}  // namespace mayfly::detail
