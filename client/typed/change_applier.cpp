#include "change_applier.h"

#include <algorithm>

#include "mayfly/predicted.h"
#include "mayfly/schema/codec.h"
#include "protocol/identity.h"
#include "world_observers.h"

namespace mayfly::detail {
namespace {

/// An update can take one bit on the wire and fifty bytes in a list, so after this many, later ticks wait for the next
/// frame.
constexpr std::uint64_t max_updates_per_frame = 1'000'000;

}  // namespace

ChangeApplier::ChangeApplier(World& world, ClientReplica& replica, std::shared_ptr<const SchemaModel> own_model,
                             bool is_live)
    : world_(world),
      replicator_(WorldAccess::replicator(world)),
      projection_(replicator_.projection()),
      rows_(replica.rows()),
      budget_(std::move(own_model), rows_, replica.budget()),
      is_live_(is_live) {
  projection_.bind(rows_, /*is_source=*/false);
}

Result<> ChangeApplier::apply(const ChangeSet& changes) {
  projection_.set_tick(changes.tick);
  if (!budget_.admits_entities()) return malformed_tick();
  projection_.reserve_entities(changes.added_entities.size());
  add_entities(changes);

  for (const ChangeSet::TableDelta* delta : changes.tables) {
    if (!apply_table(*delta)) return malformed_tick();
  }
  if (!apply_authority(changes) || !apply_messages(changes)) return malformed_tick();

  for (const ChangeSet::RemovedEntity& entity : changes.removed_entities) {
    budget_.note_removed_entity(changes.rows_of(entity));
    projection_.remove_entity(entity.id, changes.rows_of(entity), entity.reason);
  }
  if (changes.identity) world_.write<Connection>(world_.connection()).identity = *changes.identity;
  if (changes.synchronized) replicator_.post(world_.connection(), Synchronized{});
  WorldObservers::notify(world_, [&changes](WorldObserver& observer) { observer.observe(changes); });
  return {};
}

void ChangeApplier::add_entities(const ChangeSet& changes) {
  if (changes.added_entities.empty()) return;
  const std::map<std::uint64_t, Entity> predicted = match_predicted_spawns(changes);
  for (const auto& [id, slot] : changes.added_entities) {
    const auto match = predicted.find(id);
    if (match == predicted.end() || !world_.has<PredictedSpawn>(match->second)) {
      projection_.add_entity(id, slot);
      continue;
    }
    world_.remove<PredictedSpawn>(match->second);
    projection_.take_over(match->second, id, slot);
  }
}

std::map<std::uint64_t, Entity> ChangeApplier::match_predicted_spawns(const ChangeSet& changes) const {
  std::map<std::uint64_t, Entity> matches;
  for (const wire::Event& event : changes.events()) {
    if (event.component() != component_id<Spawned> || event.event() != Reflect<SpawnOrigin>::event_id) continue;
    const Result<SpawnOrigin> origin = mayfly::decode<SpawnOrigin>(event.payload());
    for (auto [entity, spawn] : world_.query<PredictedSpawn>()) {
      if (origin && spawn.origin == *origin && (spawn.kind == 0 || rows_.find(event.entity(), spawn.kind)))
        matches[event.entity()] = entity;
    }
  }
  return matches;
}

bool ChangeApplier::is_frame_full() const { return frame_updates_ >= max_updates_per_frame || budget_.is_frame_full(); }

void ChangeApplier::begin_frame() {
  budget_.begin_frame();
  frame_updates_ = 0;
}

bool ChangeApplier::apply_table(const ChangeSet::TableDelta& delta) {
  for (std::size_t index = 0; index < delta.updated.batch_count(); ++index) {
    if (!apply_updates(delta.updated.batch(index))) return false;
  }
  for (const std::uint32_t place : delta.removed) {
    budget_.note_removed_row({delta.table, place});
    projection_.remove_row({delta.table, place});
  }
  return std::ranges::all_of(delta.added, [&](std::uint32_t place) {
    return budget_.admits_row({delta.table, place}) && projection_.add_row({delta.table, place});
  });
}

bool ChangeApplier::apply_updates(const RowBatch& batch) {
  frame_updates_ += batch.places.size();
  if (batch.blobs.leaves.empty() && batch.echoes == 0) {
    if (!budget_.admits_updates(batch)) return false;
    projection_.update_rows(batch);
    return true;
  }

  for (std::size_t index = 0; index < batch.places.size(); ++index) {
    const RowRef row{batch.table, batch.places[index]};
    batch.columns.list_for(index, columns_);
    batch.blobs.list_for(index, blobs_);
    if (!budget_.admits_update(row, {columns_, blobs_})) return false;
    const bool is_echo = (batch.echoes >> index & 1U) != 0;
    if (!is_echo && !projection_.update_row(row, rows_.view(row), {columns_, blobs_})) return false;
  }
  return true;
}

bool ChangeApplier::apply_authority(const ChangeSet& changes) {
  for (const auto& [row, authority, epoch] : changes.authority_changes) {
    if (!budget_.admits_authority_change()) return false;
    if (authority == Authority::Authoritative && !budget_.admits_held_copy(row)) return false;
    // A seek can also land on a row that is released but still held. That has an epoch, and a correction follows.
    const bool is_lost = authority == Authority::NotAuthoritative && epoch == 0;
    if (is_lost && !projection_.reset_to_replica(row)) return false;
    is_live_ ? replicator_.receive_authority(row, authority, epoch) : projection_.set_authority(row, authority);
  }
  return std::ranges::all_of(changes.corrections, [this](const ChangeSet::Correction& correction) {
    return budget_.admits_held_copy(correction.row) && projection_.converge(correction.row, correction.values);
  });
}

bool ChangeApplier::apply_messages(const ChangeSet& changes) {
  for (const wire::Event& event : changes.events()) {
    if (!budget_.admits_event(event) || !replicator_.receive_event(event)) return false;
  }
  for (const wire::Request& request : changes.requests()) {
    if (!budget_.admits_request(request)) return false;
    replicator_.receive_request(request, std::make_shared<Identity>(from_wire(request.caller())), {});
  }
  return std::ranges::all_of(changes.responses, [this](const CommandResult& result) {
    if (!budget_.admits_response(result.target.component, result.target.command, result.payload)) return false;
    replicator_.outgoing_requests().resolve(RequestId{result.id}, result.status, result.payload);
    return true;
  });
}

}  // namespace mayfly::detail
