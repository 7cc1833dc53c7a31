#include "host/world_host.h"

#include <spdlog/logger.h>

#include <cassert>
#include <numeric>

#include "core/printable.h"
#include "mayfly/reactive/standard.h"
#include "schema/row_codec.h"

namespace mayfly::detail {

WorldHost::WorldHost(World& world, Journal& journal, const Roster& roster, Authorities& authorities,
                     Allotment& allotment, Router& router, EventLog& events, spdlog::logger& logger)
    : world_(world),
      replicator_(WorldAccess::replicator(world)),
      journal_(journal),
      roster_(roster),
      authorities_(authorities),
      allotment_(allotment),
      router_(router),
      events_(events),
      logger_(logger) {}

std::uint64_t WorldHost::create_entity() {
  const std::uint64_t id = journal_.take_ids(1);
  journal_.create_entity(id);
  return id;
}

Result<std::uint64_t> WorldHost::create_entity(const EntityTemplate& entity, std::uint64_t id) {
  // Half of the ids stay free, so that they never run out.
  if (id != 0 && (id <= journal_.last_id() || id > highest_chosen_id)) {
    return Error{ErrorCode::InvalidArgument,
                 "a chosen id must be above " + std::to_string(journal_.last_id()) + " and below 2^63"};
  }
  Result<NewRows> rows = decode(entity);
  if (!rows) return rows.error();
  journal_.take_ids(id == 0 ? 1 : id - journal_.last_id());
  create_with(journal_.last_id(), std::move(*rows));
  return journal_.last_id();
}

Result<WorldHost::NewRows> WorldHost::decode(const EntityTemplate& entity) const {
  NewRows rows;
  for (const auto& [id, bytes] : entity.components) {
    const ComponentType* type = journal_.replica().model().find_component(id);
    if (type == nullptr)
      return Error{ErrorCode::InvalidArgument, "the server's schema has no component " + std::to_string(id)};
    RowChange& change = rows.emplace_back(type, RowChange{}).second;
    if (!decode_row(*type, bytes, change.values))
      return Error{ErrorCode::Malformed, "the bytes of " + type->name + " are malformed"};
    change.columns.resize(type->columns.size());
    change.blobs.resize(type->blobs.size());
    std::iota(change.columns.begin(), change.columns.end(), 0U);
    std::iota(change.blobs.begin(), change.blobs.end(), 0U);
  }
  return rows;
}

void WorldHost::create_with(std::uint64_t entity, NewRows rows) {
  journal_.create_entity(entity);
  replicator_.projection().add_entity(entity);
  add_rows(entity, std::move(rows));
}

void WorldHost::add_rows(std::uint64_t entity, NewRows rows) {
  for (auto& [type, change] : rows) {
    const RowRef row = journal_.add_row(entity, type->index);
    journal_.write(row, change);
    [[maybe_unused]] const bool loaded = replicator_.projection().add_row(row);
    assert(loaded);
  }
}

void WorldHost::delete_entity(std::uint64_t entity) { remove_entity(entity, RemovalReason::Deleted); }

Result<> WorldHost::unload_entity(std::uint64_t entity) {
  if (!archive_) return Error{ErrorCode::InvalidArgument, "the server has no store to unload to"};
  if (!has_key(entity)) {
    return Error{
        ErrorCode::InvalidArgument,
        "entity " + std::to_string(entity) + " has no mayfly.Persistent with a key, so it could not be loaded again"};
  }
  remove_entity(entity, RemovalReason::Unloaded);
  return {};
}

bool WorldHost::has_key(std::uint64_t entity) {
  Replica& replica = journal_.replica();
  const std::optional<RowRef> row = replica.find(entity, component_id<Persistent>);
  if (!row) return false;
  // It may have been written in this frame.
  if (replica.info(*row).writer == PeerId::Server && replicator_.projection().state_of(*row) != nullptr) store(*row);
  return detail::has_key(replica.view(*row));
}

void WorldHost::remove_entity(std::uint64_t entity, RemovalReason reason) {
  const std::vector<RowRef>& rows = journal_.replica().rows_of(entity);
  for (const RowRef row : rows) drop(row);
  replicator_.projection().remove_entity(entity, rows, reason);
  journal_.delete_entity(entity, reason == RemovalReason::Unloaded);
  untie(entity);
}

void WorldHost::remove_row(RowRef row) {
  drop(row);
  replicator_.projection().remove_row(row);
  journal_.remove_row(row);
}

void WorldHost::assign_authority(RowRef row, Entity connection) {
  // No peer has this id, so it stands for one that has left.
  assignments_[row] = peer_of(connection).value_or(PeerId{~std::uint64_t{0}});
}

Entity WorldHost::holder_of(RowRef row) { return roster_.at(journal_.replica().info(row).writer)->connection(); }

void WorldHost::tie(std::uint64_t entity, Entity connection) {
  const PeerId peer = peer_of(connection).value_or(PeerId::Server);
  untie(entity);
  // The store keeps what is tied as if it were unloaded already.
  if (archive_) journal_.touch(journal_.replica().entities().at(entity));
  if (connection == world_.connection()) return;
  // What is tied to a client that has gone is filed under the server and deleted at the flush, which lets the caller
  // finish setting it up.
  ties_[entity] = peer;
  ties_by_peer_.emplace(peer, entity);
}

void WorldHost::client_left(const Member& client) {
  peers_.erase(client.connection());
  remove_tied_entities(client.id());
}

void WorldHost::flush(TimePoint now) {
  Member& self = *roster_.at(PeerId::Server);
  remove_tied_entities(PeerId::Server);
  replicator_.collect([this](RowRef row, std::uint32_t /*group*/, const void* value) {
    if (!column_store_.add(row, value)) store(row);
  });
  column_store_.flush();

  wire::PeerFrame& frame = replicator_.outbox().frame;
  for (const wire::Emission& emission : frame.emissions()) events_.add(PeerId::Server, emission);
  for (const wire::Response& answer : frame.answers()) router_.answer(PeerId::Server, answer);
  // After the answers, so that a handler can answer and destroy its entity in one frame.
  for (const RowRef row : dropped_rows_) router_.forget_row(row);
  dropped_rows_.clear();
  // Before the requests, so that one sent together with an assignment goes to the new holder.
  apply_assignments(now);
  for (const wire::Release& release : frame.releases()) authorities_.release(PeerId::Server, release);
  replicator_.calls().start_clocks(now);
  for (const wire::Request& request : frame.requests()) router_.submit(self, request, now);
  frame.Clear();
}

std::optional<PeerId> WorldHost::peer_of(Entity connection) const {
  if (connection == world_.connection()) return PeerId::Server;
  if (const auto found = peers_.find(connection); found != peers_.end()) return found->second;
  if (!connection || world_.alive(connection)) {
    misuse({"that is not a connection entity: use one that has mayfly::Connection, or World::connection()"});
  }
  return std::nullopt;
}

void WorldHost::store(RowRef row) {
  if (const Result<> compared = replicator_.projection().compare(row, journal_.replica().view(row), change_);
      !compared) {
    logger_.error("part of {} was not sent: {}", journal_.replica().type(row).name, compared.error().message);
  }
  journal_.write(row, change_);
}

void WorldHost::drop(RowRef row) {
  // Both sides keep its last value, which so far only its writer's side may have.
  Projection& projection = replicator_.projection();
  if (journal_.replica().info(row).writer != PeerId::Server) {
    [[maybe_unused]] const bool loaded = projection.converge(row, journal_.replica().view(row));
    assert(loaded);
  } else if (projection.state_of(row) != nullptr) {
    store(row);
  }
  authorities_.forget_row(row);
  assignments_.erase(row);
  dropped_rows_.push_back(row);
}

void WorldHost::untie(std::uint64_t entity) {
  if (const auto tie = ties_.extract(entity)) ties_by_peer_.erase({tie.mapped(), entity});
}

void WorldHost::remove_tied_entities(PeerId peer) {
  const auto first_tie = [&] { return ties_by_peer_.lower_bound({peer, 0}); };
  for (auto tie = first_tie(); tie != ties_by_peer_.end() && tie->first == peer; tie = first_tie()) {
    const std::uint64_t entity = tie->second;
    remove_entity(entity, archive_ && has_key(entity) ? RemovalReason::Unloaded : RemovalReason::Deleted);
  }
}

void WorldHost::apply_assignments(TimePoint now) {
  for (const auto& [row, next] : assignments_) {
    if (allotment_.assign(row, next, now)) continue;
    logger_.warn("{} was not given {} of entity {}: its Access does not allow that",
                 printable(roster_.at(next)->identity()->name), journal_.replica().type(row).name,
                 journal_.replica().info(row).entity);
  }
  assignments_.clear();
}

}  // namespace mayfly::detail
