#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tl/expected.hpp>

#include <functional>
#include <set>
#include "access/access_control.h"
#include "interest/lazy_index.h"
#include "interest/locator.h"
#include "mayfly/limits.h"
#include "peers/room_peer.h"
#include "world_host.h"

namespace mayfly::detail {

inline constexpr std::size_t max_query_bytes = std::size_t{4} << 20U;
inline constexpr std::string_view oversized_query =
    "the result is over 4 MiB: narrow the query, or pick fewer components";

/// For a world command. Returns 0 for a new entity with no reserved id, and for a command that changes no entity.
std::uint64_t entity_changed_by(const wire::Request& request);

inline bool is_within_limits(const BringTogetherRequest& request) {
  return request.entities.size() <= 64 && request.seconds >= 0 && request.seconds <= 10;
}

/// Handles the commands of standard.proto. Each is atomic, and sees only what its caller may read.
class WorldCommands {
 public:
  /// The entities that a frame's world commands would have changed or removed so far.
  struct DryRun {
    std::set<std::uint64_t> changed;
    std::set<std::uint64_t> removed;
  };

  WorldCommands(Journal& journal, const PeerTable& peers, const AccessControl& access_control, Router& router,
                WorldHost& host, AuthorityBalancer& balancer, SavedEntities& saved, Interests& interests,
                LazyIndex& index, const Limits& limits)
      : journal_(journal),
        peer_table_(peers),
        access_control_(access_control),
        locator_(journal.replica()),
        router_(router),
        host_(host),
        balancer_(balancer),
        saved_(saved),
        interests_(interests),
        index_(index),
        limits_(limits) {}

  /// The caller must be allowed the command, and the payload must be well formed. If there is no reply, the store later
  /// concludes the route Router::next_route().
  std::optional<Router::Reply> execute(RoomPeer& caller, const wire::Request& request, TimePoint now);
  /// Returns the reply with which execute() would fail, and changes nothing. `earlier` accumulates the effects of the
  /// frame's earlier requests that passed.
  std::optional<Router::Reply> check(const RoomPeer& caller, const wire::Request& request, DryRun& earlier);
  void begin_tick();
  /// Call it before a tick is sent, since a client that is waiting for a load is sent no entities.
  void follow_ended_loads();
  void forget(PeerId peer) { reserved_.erase(peer); }

  /// A query finds a copy only if this is true of its slot, since its new owner may not have it yet.
  std::function<bool(std::uint32_t)> is_in_transit;

 private:
  struct Failure {
    CommandStatus status;
    std::string message;
  };
  struct TiedLoad {
    PeerId peer;
    bool has_interest;
  };

  template <class Response>
  using Answer = tl::expected<Response, Failure>;

  /// Either a failed check, or an action that carries out the command and cannot fail.
  template <class Response>
  using Plan = Answer<std::function<Response()>>;

  /// The action gives the encoded response.
  Plan<std::string> plan(const RoomPeer& caller, const wire::Request& request);
  Plan<EntityId> plan(const RoomPeer& caller, CreateEntity command, const CreateEntityRequest& request);
  Plan<Accepted> plan(const RoomPeer& caller, DeleteEntity command, const EntityId& deleted);
  Plan<ReserveIdsResponse> plan(const RoomPeer& caller, ReserveIds command, const ReserveIdsRequest& request);
  Plan<QueryEntitiesResponse> plan(const RoomPeer& caller, QueryEntities command, const QueryEntitiesRequest& request);
  Plan<Accepted> plan(const RoomPeer& caller, AddComponents command, const AddComponentsRequest& request);
  Plan<Accepted> plan(const RoomPeer& caller, RemoveComponents command, const RemoveComponentsRequest& request);
  Plan<Accepted> plan(const RoomPeer& caller, AssignAuthority command, const AssignAuthorityRequest& request);
  Plan<Accepted> plan(const RoomPeer& caller, UnloadEntity command, const EntityId& unloaded);
  Plan<Accepted> plan(const RoomPeer& caller, BringTogether command, const BringTogetherRequest& request);
  [[nodiscard]] bool is_reserved(PeerId peer, std::uint64_t id);
  void use_reserved(PeerId peer, std::uint64_t id);
  /// Returns nothing if the store will reply later.
  std::optional<Router::Reply> load(const RoomPeer& caller, LoadEntityRequest request, std::uint64_t route);
  Router::Reply load_without_store(const LoadEntityRequest& request, const RoomPeer& tie);

  [[nodiscard]] Answer<WorldHost::NewRows> decode_for(const RoomPeer& caller, const EntityTemplate& entity,
                                                      EntityId id) const;
  [[nodiscard]] Answer<std::uint32_t> find_entity(const RoomPeer& caller, EntityId entity) const;
  [[nodiscard]] Answer<std::vector<RowRef>> find_rows(const RoomPeer& caller, EntityId entity,
                                                      std::vector<std::uint32_t> components) const;
  /// The server's own world, for an empty name.
  [[nodiscard]] Answer<const RoomPeer*> find_peer(const std::string& name) const;

  /// The slots of the entities that may match, in ascending order.
  std::vector<std::uint32_t> candidates_for(const Constraint& constraint, std::span<const Region> shapes);

  Journal& journal_;
  const PeerTable& peer_table_;
  const AccessControl& access_control_;
  Locator locator_;
  Router& router_;
  WorldHost& host_;
  AuthorityBalancer& balancer_;
  SavedEntities& saved_;
  Interests& interests_;
  LazyIndex& index_;
  const Limits& limits_;
  TimePoint now_;

  /// The clients of tied loads that were answered immediately. Game code sees those answers only in the next tick.
  std::vector<PeerId> just_loaded_;
  /// By route.
  std::map<std::uint64_t, TiedLoad> tied_loads_;
  /// Each peer's unused reserved ids, as a map from the end of each range (exclusive) to its start.
  std::map<PeerId, std::map<std::uint64_t, std::uint64_t>> reserved_;
};

}  // namespace mayfly::detail
