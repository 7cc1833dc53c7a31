#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tl/expected.hpp>

#include "access/rulebook.h"
#include "host/world_host.h"
#include "interest/locator.h"
#include "mayfly/limits.h"
#include "peers/member.h"

namespace mayfly::detail {

/// Answers the commands of standard.proto. Each applies whole or not at all, and sees only what its caller may read.
class WorldCommands {
 public:
  WorldCommands(Journal& journal, const Roster& roster, const Rulebook& rulebook, WorldHost& host, Allotment& allotment,
                SavedEntities& saved, Interests& interests, const Limits& limits)
      : journal_(journal),
        roster_(roster),
        rulebook_(rulebook),
        locator_(journal.replica()),
        host_(host),
        allotment_(allotment),
        saved_(saved),
        interests_(interests),
        limits_(limits) {}

  /// The caller is allowed the command, and the payload is well formed.
  std::optional<Router::Reply> execute(Member& caller, const wire::Request& request, std::uint64_t route,
                                       TimePoint now);
  /// How execute() would fail, with nothing changed. `earlier` has the requests before it in its frame that would not.
  std::optional<Router::Reply> try_out(const Member& caller, const wire::Request& request, Router::Trial& earlier);
  void begin_tick();
  /// For a request that execute() gave no reply to.
  void note_end(std::uint64_t route, CommandStatus status);
  void forget(PeerId peer) { reserved_.erase(peer); }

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

  Router::Reply run(const Member& caller, const wire::Request& request);
  Answer<EntityId> handle(const Member& caller, CreateEntity command, const CreateEntityRequest& request);
  Answer<Accepted> handle(const Member& caller, DeleteEntity command, const EntityId& deleted);
  Answer<ReserveIdsResponse> handle(const Member& caller, ReserveIds command, const ReserveIdsRequest& request);
  Answer<QueryEntitiesResponse> handle(const Member& caller, QueryEntities command,
                                       const QueryEntitiesRequest& request);
  Answer<Accepted> handle(const Member& caller, AddComponents command, const AddComponentsRequest& request);
  Answer<Accepted> handle(const Member& caller, RemoveComponents command, const RemoveComponentsRequest& request);
  Answer<Accepted> handle(const Member& caller, AssignAuthority command, const AssignAuthorityRequest& request);
  Answer<Accepted> handle(const Member& caller, UnloadEntity command, const EntityId& unloaded);
  /// The store replies, unless this does.
  std::optional<Router::Reply> load(const Member& caller, LoadEntityRequest request, std::uint64_t route);
  Router::Reply load_without_store(const LoadEntityRequest& request, const Member& tie);

  [[nodiscard]] Answer<WorldHost::NewRows> decode_for(const Member& caller, const EntityTemplate& entity) const;
  [[nodiscard]] Answer<std::uint32_t> find_entity(const Member& caller, EntityId entity) const;
  [[nodiscard]] Answer<std::vector<RowRef>> find_rows(const Member& caller, EntityId entity,
                                                      std::vector<std::uint32_t> components) const;
  /// The server's own world, for an empty name.
  [[nodiscard]] Answer<const Member*> find_member(const std::string& name) const;

  Journal& journal_;
  const Roster& roster_;
  const Rulebook& rulebook_;
  Locator locator_;
  WorldHost& host_;
  Allotment& allotment_;
  SavedEntities& saved_;
  Interests& interests_;
  const Limits& limits_;
  TimePoint now_;
  /// While it is set, handlers stop before they change anything.
  bool is_trial_ = false;
  /// The clients of tied loads that were answered at once. Game code sees those answers only in the next tick.
  std::vector<PeerId> just_loaded_;
  /// By route.
  std::map<std::uint64_t, TiedLoad> tied_loads_;
  /// Each peer's unused ids, as ranges: the first by one past the last.
  std::map<PeerId, std::map<std::uint64_t, std::uint64_t>> reserved_;
};

}  // namespace mayfly::detail
