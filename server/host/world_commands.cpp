#include "world_commands.h"

#include <algorithm>
#include <numeric>

#include "interest/constraint.h"
#include "interest/query_cost.h"
#include "schema/row_codec.h"
#include "world/query_check.h"

namespace mayfly::detail {
namespace {

constexpr std::uint32_t max_reserved_at_once = 1'000'000;
constexpr std::size_t max_reserved_ranges = 65'536;

}  // namespace

std::uint64_t entity_changed_by(const wire::Request& request) {
  const auto payload = [&request]<class C>(C /*command*/) {
    return mayfly::decode<typename C::Request>(request.payload()).value();
  };
  switch (request.command()) {
    case Reflect<CreateEntity>::command_id:
      return payload(CreateEntity{}).id.value;
    case Reflect<DeleteEntity>::command_id:
    case Reflect<UnloadEntity>::command_id:
      return payload(DeleteEntity{}).value;
    case Reflect<AddComponents>::command_id:
      return payload(AddComponents{}).entity.value;
    case Reflect<RemoveComponents>::command_id:
      return payload(RemoveComponents{}).entity.value;
    case Reflect<AssignAuthority>::command_id:
      return payload(AssignAuthority{}).entity.value;
    default:
      return 0;
  }
}

std::optional<Router::Reply> WorldCommands::execute(RoomPeer& caller, const wire::Request& request, TimePoint now) {
  if (request.command() == Reflect<LoadEntity>::command_id) {
    return load(caller, mayfly::decode<LoadEntityRequest>(request.payload()).value(), router_.next_route());
  }
  now_ = now;
  const Journal::Stamp before = journal_.stamp();
  const Plan<std::string> action = plan(caller, request);
  Router::Reply reply = action ? Router::Reply{CommandStatus::Success, (*action)()}
                               : Router::Reply{action.error().status, action.error().message};
  if (journal_.stamp() != before) caller.show_changes({PeerId::Server, server_itself, before});
  return reply;
}

std::optional<Router::Reply> WorldCommands::check(const RoomPeer& caller, const wire::Request& request,
                                                  DryRun& earlier) {
  const std::uint64_t entity = entity_changed_by(request);
  const auto is = [&request]<class... C>(C... /*commands*/) {
    return (... || (request.command() == Reflect<C>::command_id));
  };
  if (is(LoadEntity{}, QueryEntities{}, ReserveIds{}, BringTogether{})) return std::nullopt;
  if (earlier.removed.contains(entity)) return Router::Reply{CommandStatus::NotFound, "there is no such entity"};

  // A second change to an entity cannot be checked, since it depends on the first, which has not been applied.
  if (entity == 0 || !earlier.changed.contains(entity)) {
    if (const Plan<std::string> action = plan(caller, request); !action)
      return Router::Reply{action.error().status, action.error().message};
  }
  if (entity != 0) (is(DeleteEntity{}, UnloadEntity{}) ? earlier.removed : earlier.changed).insert(entity);
  return std::nullopt;
}

void WorldCommands::begin_tick() {
  for (const PeerId peer : std::exchange(just_loaded_, {})) interests_.load_ended(peer);
}

auto WorldCommands::plan(const RoomPeer& caller, const wire::Request& request) -> Plan<std::string> {
  Plan<std::string> result = tl::unexpected(Failure{CommandStatus::NotFound, "there is no such world command"});
  const auto plan_if = [&]<class C>(C command) {
    if (request.command() != Reflect<C>::command_id) return;
    result = plan(caller, command, mayfly::decode<typename C::Request>(request.payload()).value()).map([](auto action) {
      return std::function<std::string()>([action = std::move(action)] { return mayfly::encode(action()).value(); });
    });
  };
  std::apply([&](auto... commands) { (plan_if(commands), ...); },
             std::tuple<CreateEntity, DeleteEntity, ReserveIds, QueryEntities, AddComponents, RemoveComponents,
                        AssignAuthority, UnloadEntity, BringTogether>{});
  return result;
}

auto WorldCommands::plan(const RoomPeer& caller, CreateEntity /*command*/, const CreateEntityRequest& request)
    -> Plan<EntityId> {
  const Answer<const RoomPeer*> tie = find_peer(request.tied_to);
  if (!tie) return tl::unexpected(tie.error());
  Answer<WorldHost::NewRows> rows = decode_for(caller, request.entity, request.id);
  if (!rows) return tl::unexpected(rows.error());

  const std::uint64_t chosen = request.id.value;
  if (chosen != 0 && !is_reserved(caller.id(), chosen))
    return tl::unexpected(
        Failure{CommandStatus::PermissionDenied, "the caller has not reserved that id, or has used it"});

  return [this, &caller, chosen, connection = (*tie)->connection(), rows = std::move(*rows)]() mutable {
    if (chosen != 0) use_reserved(caller.id(), chosen);
    const std::uint64_t id = chosen != 0 ? chosen : journal_.take_ids(1);
    host_.create_with(id, std::move(rows));
    host_.tie(id, connection);
    return EntityId{id};
  };
}

bool WorldCommands::is_reserved(PeerId peer, std::uint64_t id) {
  const auto range = reserved_[peer].upper_bound(id);
  return range != reserved_[peer].end() && range->second <= id;
}

void WorldCommands::use_reserved(PeerId peer, std::uint64_t id) {
  auto& ranges = reserved_[peer];
  const auto range = ranges.upper_bound(id);
  if (range->second < id) ranges[id] = range->second;
  range->second = id + 1;
  if (range->second == range->first) ranges.erase(range);
}

auto WorldCommands::plan(const RoomPeer& caller, DeleteEntity /*command*/, const EntityId& deleted) -> Plan<Accepted> {
  if (const Answer<std::uint32_t> slot = find_entity(caller, deleted); !slot) return tl::unexpected(slot.error());
  return [this, entity = deleted.value] {
    host_.delete_entity(entity);
    return Accepted{};
  };
}

auto WorldCommands::plan(const RoomPeer& caller, ReserveIds /*command*/, const ReserveIdsRequest& request)
    -> Plan<ReserveIdsResponse> {
  if (request.count == 0 || request.count > max_reserved_at_once) {
    return tl::unexpected(Failure{CommandStatus::ApplicationError, "count must be from 1 to 1000000"});
  }
  auto& ranges = reserved_[caller.id()];
  if (ranges.size() >= max_reserved_ranges) {
    return tl::unexpected(Failure{CommandStatus::Overloaded, "use the ids that are reserved already"});
  }
  return [this, &ranges, count = request.count] {
    const std::uint64_t first = journal_.take_ids(count);
    ranges[first + count] = first;
    return ReserveIdsResponse{{first}};
  };
}

auto WorldCommands::plan(const RoomPeer& caller, QueryEntities /*command*/, const QueryEntitiesRequest& request)
    -> Plan<QueryEntitiesResponse> {
  std::string fault = caller.is_trusted() ? "" : QueryCost(request.constraint).find_excess(limits_);
  if (fault.empty()) fault = find_query_error(request.constraint);
  if (!fault.empty()) return tl::unexpected(Failure{CommandStatus::ApplicationError, "in the query, " + fault});
  std::vector<Region> shapes;
  collect_shapes(request.constraint, 0, shapes);
  if (std::ranges::any_of(shapes, &Region::is_relative)) {
    return tl::unexpected(Failure{CommandStatus::ApplicationError, "a relative shape has nothing to follow here"});
  }
  if (caller.waiting_bytes() > max_query_bytes) {
    return tl::unexpected(Failure{CommandStatus::Overloaded, "the caller has yet to read earlier results"});
  }
  const Replica& replica = journal_.replica();
  QueryEntitiesResponse response;
  std::size_t size = 0;
  for (const std::uint32_t slot : candidates_for(request.constraint, shapes)) {
    if (size > max_query_bytes) break;
    const EntityRecord& record = replica.record(slot);
    if (record.id == 0 || record.detached || (record.owner != 0 && !is_in_transit(slot)) ||
        !access_control_.may_see(caller, slot) ||
        !Subject(replica, access_control_, locator_, caller, slot).matches(request.constraint, nowhere, 0) ||
        access_control_.fog().hides_now(slot, caller)) {
      continue;
    }
    ++response.count;
    if (request.count_only) continue;
    EntityTemplate& found = response.entities[record.id];
    size += sizeof record.id;
    for (const RowRef row : record.rows) {
      const ComponentType& type = replica.type(row);
      if (!request.components.admits(type.id) || !access_control_.may_read(caller, slot, type.id)) continue;
      size += sizeof type.id + (found.components[type.id] = encode_row(type, replica.view(row))).size();
    }
  }
  if (size <= max_query_bytes) return [response = std::move(response)]() mutable { return std::move(response); };
  return tl::unexpected(Failure{CommandStatus::ApplicationError, std::string(oversized_query)});
}

std::vector<std::uint32_t> WorldCommands::candidates_for(const Constraint& constraint, std::span<const Region> shapes) {
  std::vector<std::uint32_t> slots;
  index_.is_wanted = index_.is_wanted || is_local(constraint);
  if (!index_ || !is_local(constraint)) {
    slots.resize(journal_.replica().slot_count());
    std::iota(slots.begin(), slots.end(), 0U);
    return slots;
  }
  for (const Region& shape : shapes) index_->find_near(shape, shape.center(nowhere), slots);
  std::ranges::sort(slots);
  slots.erase(std::ranges::unique(slots).begin(), slots.end());
  return slots;
}

auto WorldCommands::plan(const RoomPeer& caller, AddComponents /*command*/, const AddComponentsRequest& request)
    -> Plan<Accepted> {
  const Answer<std::uint32_t> slot = find_entity(caller, request.entity);
  if (!slot) return tl::unexpected(slot.error());
  Answer<WorldHost::NewRows> rows = decode_for(caller, request.added, request.entity);
  if (!rows) return tl::unexpected(rows.error());
  for (const auto& [type, values, bytes] : *rows) {
    // Check access first, so that the answer does not reveal whether a hidden component exists.
    if (!access_control_.may_read(caller, *slot, type->id)) {
      return tl::unexpected(
          Failure{CommandStatus::PermissionDenied, "the caller may not read " + type->name + " there"});
    }
    if (journal_.replica().find_in_slot(*slot, type->id)) {
      return tl::unexpected(Failure{CommandStatus::ApplicationError, "the entity has " + type->name + " already"});
    }
  }
  return [this, entity = request.entity.value, rows = std::move(*rows)]() mutable {
    host_.add_rows(entity, std::move(rows));
    return Accepted{};
  };
}

auto WorldCommands::plan(const RoomPeer& caller, RemoveComponents /*command*/, const RemoveComponentsRequest& request)
    -> Plan<Accepted> {
  const Answer<std::vector<RowRef>> rows = find_rows(caller, request.entity, request.components);
  if (!rows) return tl::unexpected(rows.error());
  return [this, rows = *rows] {
    for (const RowRef row : rows) host_.remove_row(row);
    return Accepted{};
  };
}

auto WorldCommands::plan(const RoomPeer& caller, AssignAuthority /*command*/, const AssignAuthorityRequest& request)
    -> Plan<Accepted> {
  const Answer<std::vector<RowRef>> rows = find_rows(caller, request.entity, request.components);
  if (!rows) return tl::unexpected(rows.error());
  const Answer<const RoomPeer*> next = find_peer(request.to);
  if (!next) return tl::unexpected(next.error());
  if (!(*next)->available() ||
      !std::ranges::all_of(*rows, [&](RowRef row) { return access_control_.may_write(**next, row); })) {
    return tl::unexpected(
        Failure{CommandStatus::PermissionDenied, "that client is not eligible to write all of these"});
  }
  return [this, rows = *rows, peer = (*next)->id()] {
    for (const RowRef row : rows) std::ignore = balancer_.assign(row, peer, now_);
    return Accepted{};
  };
}

auto WorldCommands::plan(const RoomPeer& caller, UnloadEntity /*command*/, const EntityId& unloaded) -> Plan<Accepted> {
  if (const Answer<std::uint32_t> slot = find_entity(caller, unloaded); !slot) return tl::unexpected(slot.error());
  if (const Result<> allowed = host_.check_unloading(unloaded.value); !allowed)
    return tl::unexpected(Failure{CommandStatus::ApplicationError, allowed.error().message});
  return [this, entity = unloaded.value] {
    host_.unload_entity(entity).value();
    return Accepted{};
  };
}

auto WorldCommands::plan(const RoomPeer& caller, BringTogether /*command*/, const BringTogetherRequest& request)
    -> Plan<Accepted> {
  if (!is_within_limits(request))
    return tl::unexpected(Failure{CommandStatus::ApplicationError, "name up to 64 entities, for up to 10 seconds"});
  for (const std::uint64_t entity : request.entities) {
    if (const Answer<std::uint32_t> slot = find_entity(caller, {entity}); !slot) return tl::unexpected(slot.error());
  }
  return [] { return Accepted{}; };
}

std::optional<Router::Reply> WorldCommands::load(const RoomPeer& caller, LoadEntityRequest request,
                                                 std::uint64_t route) {
  // NotFound is reserved for an unknown key, since a game reacts to it by creating a new entity.
  const auto refusal = [](std::string why) { return Router::Reply{CommandStatus::ApplicationError, std::move(why)}; };
  const Answer<const RoomPeer*> tie = find_peer(request.tied_to);
  if (!tie) return refusal(tie.error().message);
  if (request.key.empty()) return refusal("the key is empty");
  if (request.otherwise) {
    if (!access_control_.may_call(caller, std::nullopt, Reflect<CreateEntity>::command_id)) {
      return Router::Reply{CommandStatus::PermissionDenied, "the caller may not create entities"};
    }
    request.otherwise->components[component_id<Persistent>] = mayfly::encode(Persistent{request.key}).value();
    if (const auto rows = decode_for(caller, *request.otherwise, {}); !rows) return refusal(rows.error().message);
  }
  if (host_.entity_store() == nullptr) return load_without_store(request, **tie);
  if ((*tie)->id() != PeerId::Server) {
    tied_loads_[route] = {(*tie)->id(),
                          request.otherwise && request.otherwise->components.contains(component_id<Interest>)};
    interests_.load_started((*tie)->id());
  }
  host_.entity_store()->load(
      {route, {std::move(request.key)}, (*tie)->id(), std::move(request.otherwise), request.tied_to});
  return std::nullopt;
}

void WorldCommands::follow_ended_loads() {
  for (const auto [route, status] : router_.take_ended_world_commands()) {
    const auto load = tied_loads_.extract(route);
    if (!load) continue;
    // After a failed load the client has no queries. If the game uses interest, filter it so that it does not see
    // everything.
    const bool has_failed = status != CommandStatus::Success && status != CommandStatus::NotFound;
    const auto [peer, has_interest] = load.mapped();
    if (interests_.load_ended(peer) && has_failed && (has_interest || !interests_.empty())) interests_.filter(peer);
  }
}

// Lets a game run and be tested without a store.
Router::Reply WorldCommands::load_without_store(const LoadEntityRequest& request, const RoomPeer& tie) {
  if (tie.id() != PeerId::Server) interests_.load_started(just_loaded_.emplace_back(tie.id()));
  saved_.index().update();
  std::optional<SavedEntities::Found> found = saved_.find(request.key).value();
  std::uint64_t id = found ? found->id : 0;
  if (found && found->values) {
    host_.create_with(id, host_.decode_saved(std::move(*found->values)));
    saved_.note_loaded(id);
    for (const std::uint64_t relative : host_.create_saved(std::move(found->relatives))) saved_.note_loaded(relative);
  }
  if (id == 0 && !request.otherwise)
    return {CommandStatus::NotFound, "no entity has that key, and the server has no store"};
  if (id == 0) {
    const Result<std::uint64_t> created = host_.create_entity(*request.otherwise, 0);
    if (!created) return {CommandStatus::ApplicationError, created.error().message};
    id = *created;
  }
  if (tie.id() != PeerId::Server) host_.add_tie(id, tie.id());
  return {CommandStatus::Success, mayfly::encode(EntityId{id}).value()};
}

auto WorldCommands::decode_for(const RoomPeer& caller, const EntityTemplate& entity, EntityId id) const
    -> Answer<WorldHost::NewRows> {
  Result<WorldHost::NewRows> rows = host_.decode(entity);
  if (!rows) return tl::unexpected(Failure{CommandStatus::ApplicationError, rows.error().message});
  const Interest interest = find_in<Interest>(entity).value_or(Interest{});
  std::string fault = caller.is_trusted() ? "" : QueryCost(interest).find_excess(limits_);
  if (fault.empty()) fault = find_query_error(interest.queries);
  if (!fault.empty()) return tl::unexpected(Failure{CommandStatus::ApplicationError, "in the Interest, " + fault});
  if (const std::optional<Parent> parent = find_in<Parent>(entity); parent && parent->entity.value != 0) {
    fault = access_control_.find_parent_fault(caller, parent->entity);
    if (parent->own_access && !caller.is_trusted()) fault = "a player cannot set own_access";
    if (fault.empty())
      fault = host_.find_parent_fault(id.value != 0 ? id.value : journal_.last_id() + 1, parent->entity);
    if (!fault.empty()) return tl::unexpected(Failure{CommandStatus::ApplicationError, "in the Parent, " + fault});
  }
  return std::move(*rows);
}

auto WorldCommands::find_entity(const RoomPeer& caller, EntityId entity) const -> Answer<std::uint32_t> {
  const std::optional<std::uint32_t> slot = journal_.replica().slot_of(entity.value);
  if (slot && access_control_.may_see(caller, *slot)) return *slot;
  return tl::unexpected(Failure{CommandStatus::NotFound, "there is no such entity"});
}

auto WorldCommands::find_rows(const RoomPeer& caller, EntityId entity, std::vector<std::uint32_t> components) const
    -> Answer<std::vector<RowRef>> {
  const Answer<std::uint32_t> slot = find_entity(caller, entity);
  if (!slot) return tl::unexpected(slot.error());
  std::ranges::sort(components);
  components.erase(std::unique(components.begin(), components.end()), components.end());
  std::vector<RowRef> rows;
  for (const std::uint32_t component : components) {
    const std::optional<RowRef> row = journal_.replica().find_in_slot(*slot, component);
    if (!row || !access_control_.may_read(caller, *row)) {
      return tl::unexpected(
          Failure{CommandStatus::NotFound, "the entity has no component " + std::to_string(component)});
    }
    rows.push_back(*row);
  }
  return rows;
}

auto WorldCommands::find_peer(const std::string& name) const -> Answer<const RoomPeer*> {
  if (name.empty()) return peer_table_.at(PeerId::Server);
  // Search from the newest peer, since the server may allow one identity to connect twice.
  for (auto peer = peer_table_.rbegin(); peer->first != PeerId::Server; ++peer) {
    if (!is_server(peer->first) && peer->second->identity()->name == name) return peer->second;
  }
  return tl::unexpected(Failure{CommandStatus::NotFound, "no client of that name is connected"});
}

}  // namespace mayfly::detail
