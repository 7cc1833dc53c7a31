#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tl/expected.hpp>

#include "access/rulebook.h"
#include "interest/locator.h"
#include "member.h"
#include "world_host.h"

namespace mayfly::detail {

/// Answers the commands of standard.proto. Each applies whole or not at all, and sees only what its caller may read.
class WorldCommands {
 public:
  WorldCommands(Journal& journal, const Roster& roster, const Rulebook& rulebook, WorldHost& host, Allotment& allotment)
      : journal_(journal),
        roster_(roster),
        rulebook_(rulebook),
        locator_(journal.replica()),
        host_(host),
        allotment_(allotment) {}

  /// The caller is allowed the command, and the payload is well formed.
  Router::Reply execute(Member& caller, const wire::Request& request, TimePoint now);
  void forget(PeerId peer) { reserved_.erase(peer); }

 private:
  struct Failure {
    CommandStatus status;
    std::string message;
  };
  template <class Response>
  using Answer = tl::expected<Response, Failure>;

  Answer<EntityId> handle(const Member& caller, const CreateEntityRequest& request);
  Answer<Accepted> handle(const Member& caller, const EntityId& deleted);
  Answer<ReserveIdsResponse> handle(const Member& caller, const ReserveIdsRequest& request);
  Answer<QueryEntitiesResponse> handle(const Member& caller, const QueryEntitiesRequest& request);
  Answer<Accepted> handle(const Member& caller, const AddComponentsRequest& request);
  Answer<Accepted> handle(const Member& caller, const RemoveComponentsRequest& request);
  Answer<Accepted> handle(const Member& caller, const AssignAuthorityRequest& request);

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
  TimePoint now_;
  /// Each peer's unused ids, as ranges: the first by one past the last.
  std::map<PeerId, std::map<std::uint64_t, std::uint64_t>> reserved_;
};

}  // namespace mayfly::detail
