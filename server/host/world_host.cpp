#include "world_host.h"

#include <spdlog/logger.h>

#include <cassert>
#include <numeric>

#include "base/printable.h"
#include "mayfly/reactive/standard.h"
#include "schema/row_codec.h"
#include "schema/validate.h"
#include "world/query_check.h"

namespace mayfly::detail {

WorldHost::WorldHost(World& world, const Parts& parts, spdlog::logger& logger)
    : world_(world),
      replicator_(WorldAccess::replicator(world)),
      projection_(replicator_.projection()),
      journal_(parts.journal),
      replica_(journal_.replica()),
      peer_table_(parts.peers),
      authorities_(parts.authorities),
      balancer_(parts.balancer),
      router_(parts.router),
      events_(parts.events),
      ties_(parts.ties),
      saved_(parts.saved),
      interests_(parts.interests),
      hierarchy_(parts.hierarchy),
      logger_(logger),
      child_placer_(world_, journal_, projection_, hierarchy_, parts.fog) {}

std::uint64_t WorldHost::create_entity() {
  const std::uint64_t id = journal_.take_ids(1);
  journal_.create_entity(id);
  undo_creation_with_group(id);
  return id;
}

Result<std::uint64_t> WorldHost::create_entity(const EntityTemplate& entity, std::uint64_t id) {
  if (id != 0 && saved_.is_shared())
    return Error{ErrorCode::InvalidArgument, "an id cannot be chosen, since other rooms and servers share the store"};
  // Keep half of the id space free, so that allocated ids never run out.
  if (id != 0 && (id <= journal_.last_id() || id > highest_chosen_id)) {
    return Error{ErrorCode::InvalidArgument,
                 "a chosen id must be above " + std::to_string(journal_.last_id()) + " and below 2^63"};
  }
  Result<NewRows> rows = decode(entity);
  if (!rows) return rows.error();
  if (std::string mistake = find_query_error(entity); !mistake.empty())
    return Error{ErrorCode::InvalidArgument, "mayfly.Interest: " + mistake};
  const EntityId parent = find_in<Parent>(entity).value_or(Parent{}).entity;
  if (std::string fault = find_parent_fault(id != 0 ? id : journal_.last_id() + 1, parent); !fault.empty())
    return Error{ErrorCode::InvalidArgument, "mayfly.Parent: " + fault};
  journal_.take_ids(id == 0 ? 1 : id - journal_.last_id());
  create_with(journal_.last_id(), std::move(*rows));
  undo_creation_with_group(journal_.last_id());
  const std::uint32_t slot = replica_.entities().at(journal_.last_id());
  if (restorer_ != nullptr) restorer_->look_up(slot);
  return replica_.record(slot).id;
}

Result<WorldHost::NewRows> WorldHost::decode(const EntityTemplate& entity) const {
  NewRows rows;
  for (const auto& [id, bytes] : entity.components) {
    const ComponentType* type = replica_.model().find_component(id);
    if (type == nullptr)
      return Error{ErrorCode::InvalidArgument, "the server's schema has no component " + std::to_string(id)};
    RowChange& change = rows.emplace_back(NewRow{type}).change;
    if (projection_.may_have_unknown_fields(type->index)) rows.back().bytes = bytes;
    if (!decode_row(*type, bytes, change.values))
      return Error{ErrorCode::Malformed, "the bytes of " + type->name + " are malformed"};
    change.columns.resize(type->columns.size());
    change.blobs.resize(type->blobs.size());
    std::iota(change.columns.begin(), change.columns.end(), 0U);
    std::iota(change.blobs.begin(), change.blobs.end(), 0U);
  }
  return rows;
}

WorldHost::NewRows WorldHost::decode_saved(EntityTemplate entity) const {
  std::erase_if(entity.components,
                [this](const auto& value) { return replica_.model().find_component(value.first) == nullptr; });
  return decode(entity).value();
}

bool WorldHost::can_decode_saved(const EntityTemplate& entity) const {
  return std::ranges::all_of(entity.components, [this](const auto& value) {
    const ComponentType* type = replica_.model().find_component(value.first);
    return type == nullptr || is_valid(*type->message, value.second);
  });
}

void WorldHost::create_with(std::uint64_t entity, NewRows rows) {
  journal_.create_entity(entity);
  projection_.add_entity(entity);
  add_rows(entity, std::move(rows));
}

void WorldHost::add_rows(std::uint64_t entity, NewRows rows) {
  for (auto& [type, change, bytes] : rows) {
    const RowRef row = journal_.add_row(entity, type->index);
    journal_.write(row, change);
    [[maybe_unused]] const bool loaded = projection_.add_row(row);
    assert(loaded);
    projection_.load_unknown_fields(row, bytes);
    if (row.table == hierarchy_.table()) hierarchy_.reindex(replica_.info(row).slot);
  }
}

std::vector<std::uint64_t> WorldHost::create_saved(std::vector<SavedEntity> entities) {
  std::vector<std::uint64_t> created;
  for (auto& [id, values] : entities) {
    if (!journal_.slot_of(id)) create_with(created.emplace_back(id), decode_saved(std::move(values)));
  }
  return created;
}

void WorldHost::delete_entity(std::uint64_t entity) {
  require_own(entity, "destroy");
  remove_entity(entity, RemovalReason::Deleted);
}

Result<> WorldHost::unload_entity(std::uint64_t entity) {
  require_own(entity, "unload");
  Result<> allowed = check_unloading(entity);
  if (allowed) remove_entity(entity, RemovalReason::Unloaded);
  return allowed;
}

Result<> WorldHost::check_unloading(std::uint64_t entity) {
  if (entity_store() == nullptr) return Error{ErrorCode::InvalidArgument, "the server has no store to unload to"};
  if (key_of(entity).empty()) {
    return Error{
        ErrorCode::InvalidArgument,
        "entity " + std::to_string(entity) + " has no mayfly.Persistent with a key, so it could not be loaded again"};
  }
  return {};
}

void WorldHost::commit_written(std::uint64_t entity, std::uint32_t component) {
  const std::optional<RowRef> row = replica_.find(entity, component);
  if (row && replica_.info(*row).writer == PeerId::Server) commit_value(*row);
}

std::string WorldHost::key_of(std::uint64_t entity) {
  commit_written(entity, component_id<Persistent>);
  const std::optional<RowRef> row = replica_.find(entity, component_id<Persistent>);
  return row ? saved_.index().key_of(replica_.info(*row).slot) : std::string();
}

void WorldHost::remove_entity(std::uint64_t entity, RemovalReason reason) {
  // It may have gone with its parent.
  if (!replica_.slot_of(entity)) return;
  if (groups().is_open()) {
    const Entity handle = projection_.entity_with(entity);
    projection_.registry().retire(handle);
    pending_removals_[handle] = reason;
    groups().on_undo([this, handle] {
      pending_removals_.erase(handle);
      projection_.registry().revive(handle);
    });
    groups().on_commit([this, handle] { finish_removal(handle); });
    return;
  }
  const std::uint32_t slot = replica_.entities().at(entity);
  remove_family(entity, reason);
  hierarchy_.end_shared_lifetime(slot);
}

void WorldHost::finish_removal(Entity entity) {
  const auto pending = pending_removals_.extract(entity);
  if (!pending) return;
  projection_.registry().revive(entity);
  remove_entity(projection_.id_of(entity), pending.mapped());
}

void WorldHost::remove_family(std::uint64_t entity, RemovalReason reason) {
  remove_children(entity, reason);
  hierarchy_.orphan_children(entity);
  for (const PeerId peer : ties_.peers_of(entity)) {
    // Otherwise an Interest that was created and removed within one tick would leave its client unfiltered.
    if (peer_table_.contains(peer) && replica_.find(entity, component_id<Interest>)) interests_.filter(peer);
  }
  const RowList& rows = replica_.rows_of(entity);
  for (const RowRef row : rows) {
    keep_last_value(row);
    forget_row(row);
  }
  projection_.remove_entity(entity, rows, reason);
  journal_.delete_entity(entity, reason);
  ties_.remove_all(entity);
}

RowRef WorldHost::add_row(std::uint64_t entity, std::uint32_t table) {
  const RowRef row = journal_.add_row(entity, table);
  if (groups().is_open()) groups().on_undo([this, row] { retract_row(row); });
  return row;
}

void WorldHost::row_added(RowRef row) {
  if (row.table == hierarchy_.table()) commit_value(row);
  if (restorer_ != nullptr && replica_.type(row).id == component_id<Persistent>)
    restorer_->look_up(replica_.info(row).slot);
}

void WorldHost::remove_row(RowRef row) {
  require_own(replica_.info(row).entity, "remove a component from");
  if (groups().is_open()) return remove_row_in_group(row);
  keep_last_value(row);
  forget_row(row);
  projection_.remove_row(row);
  journal_.remove_row(row);
  if (row.table == hierarchy_.table()) hierarchy_.reindex(replica_.info(row).slot);
}

void WorldHost::assign_authority(RowRef row, Entity connection) {
  require_own(replica_.info(row).entity, "assign authority over");
  const PeerId next = peer_of(connection).value_or(departed_peer);
  if (groups().is_open()) {
    groups().on_commit([this, row, next] { assignments_[row] = next; });
  } else {
    assignments_[row] = next;
  }
}

Entity WorldHost::holder_of(RowRef row) {
  const PeerId writer = replica_.info(row).writer;
  return peer_table_.at(is_server(writer) ? PeerId::Server : writer)->connection();
}

void WorldHost::flush(TimePoint now) {
  replicator_.collect([this, parent_table = hierarchy_.table()](const CollectedWrite& write) {
    if (write.row.table == parent_table || !column_batcher_.add(write.row, write.value)) commit_value(write.row);
    if (write.systems != 0) journal_.attribute(write.row, write.systems);
  });
  column_batcher_.flush();

  const wire::PeerFrame& frame = replicator_.outbox().frame;
  for (const wire::Emission& emission : frame.emissions()) events_.add(PeerId::Server, emission);
  update_children();
  for (const wire::Response& answer : frame.answers()) router_.answer(PeerId::Server, answer);
  // After the answers, so that a handler can answer and destroy its entity in one frame.
  end_requests_to_dropped_rows();

  // Before the requests, so that one sent together with an assignment goes to the new holder.
  apply_assignments(now);
  for (const wire::Release& release : frame.releases()) authorities_.release(PeerId::Server, release);
}

std::optional<PeerId> WorldHost::peer_of(Entity connection) const {
  if (connection == world_.connection()) return PeerId::Server;
  if (const auto found = peers_.find(connection); found != peers_.end()) return found->second;
  if (!connection || world_.alive(connection)) {
    misuse({"that is not a connection entity: use one that has mayfly::Connection, or World::connection()"});
  }
  return std::nullopt;
}

void WorldHost::commit_value(RowRef row) {
  if (!journal_.is_there(row)) return;
  replicator_.compare_or_revert(row, replica_.view(row), change_);
  journal_.write(row, change_);
  if (row.table == hierarchy_.table()) hierarchy_.reindex(replica_.info(row).slot);
}

// Both the world and the replica need the last value, and so far only one of them may have it.
void WorldHost::keep_last_value(RowRef row) {
  if (replica_.info(row).writer != PeerId::Server) {
    [[maybe_unused]] const bool loaded = projection_.converge(row, replica_.view(row));
    assert(loaded);
  } else if (projection_.state_of(row) != nullptr) {
    commit_value(row);
  }
}

void WorldHost::forget_row(RowRef row) {
  authorities_.forget_row(row);
  assignments_.erase(row);
  dropped_rows_.push_back(row);
}

void WorldHost::end_requests_to_dropped_rows() {
  for (const RowRef row : dropped_rows_) router_.forget_row(row);
  dropped_rows_.clear();
}

void WorldHost::apply_assignments(TimePoint now) {
  for (const auto& [row, next] : assignments_) {
    if (balancer_.assign(row, next, now)) continue;
    logger_.warn("{} was not given {} of entity {}: its Access does not allow that",
                 printable(peer_table_.at(next)->identity()->name), replica_.type(row).name, replica_.info(row).entity);
  }
  assignments_.clear();
}

}  // namespace mayfly::detail
