// The part of WorldHost that undoes or rewrites what game code did earlier in the frame.
#include "world_host.h"

#include "schema/row_codec.h"

namespace mayfly::detail {

void WorldHost::undo_creation_with_group(std::uint64_t entity) {
  // Capture the slot, since the entity's id may change before the undo.
  if (groups().is_open()) groups().on_undo([this, slot = replica_.entities().at(entity)] { retract_entity(slot); });
}

void WorldHost::retract_entity(std::uint32_t slot) {
  projection_.forget_entity(projection_.entity_with(replica_.record(slot).id));
  journal_.retract_entity(slot);
  hierarchy_.reindex(slot);
}

void WorldHost::retract_row(RowRef row) {
  const std::uint32_t slot = replica_.info(row).slot;
  projection_.detach_row(row);
  journal_.retract_row(row);
  if (row.table == hierarchy_.table()) hierarchy_.reindex(slot);
}

void WorldHost::remove_row_in_group(RowRef row) {
  keep_last_value(row);
  groups().note_changes_to(projection_.value_of(row));
  const Projection::DetachedRow detached = projection_.detach_row(row);
  journal_.remove_row(row);
  groups().on_undo([this, detached] {
    journal_.restore_row(detached.row);
    projection_.reattach_row(detached);
  });
  groups().on_commit([this, detached] {
    forget_row(detached.row);
    projection_.post_removal(detached);
  });
}

void WorldHost::change_id(std::uint64_t entity, std::uint64_t id) {
  projection_.change_id(projection_.entity_with(entity), id);
  journal_.change_id(replica_.entities().at(entity), id);
  redirect(entity, id);
}

void WorldHost::replace_values(std::uint64_t entity, EntityTemplate saved) {
  for (const RowRef row : replica_.rows_of(entity)) {
    const ComponentType& type = replica_.type(row);
    // Access and Interest depend on the current build and the player's current attributes, so ignore the saved ones.
    const bool is_rule = type.id == component_id<Access> || type.id == component_id<Interest>;
    if (!is_rule && (saved.components.contains(type.id) || !assignments_.contains(row))) continue;
    if (projection_.state_of(row) != nullptr) commit_value(row);
    saved.components[type.id] = encode_row(type, replica_.view(row));
  }
  const std::map<std::uint32_t, PeerId> assignments = retract_rows(entity);
  add_rows(entity, decode_saved(std::move(saved)));
  assign_all(entity, assignments);
}

void WorldHost::merge(std::uint64_t entity, std::uint64_t other) {
  assign_all(other, retract_rows(entity));
  projection_.registry().move_components(projection_.entity_with(entity), projection_.entity_with(other));
  for (const PeerId peer : ties_.peers_of(entity)) add_tie(other, peer);
  ties_.remove_all(entity);
  redirect(entity, other);
  retract_entity(replica_.entities().at(entity));
}

std::map<std::uint32_t, PeerId> WorldHost::retract_rows(std::uint64_t entity) {
  std::map<std::uint32_t, PeerId> assignments;
  for (const RowRef row : replica_.rows_of(entity).to_vector()) {
    if (const auto assignment = assignments_.extract(row)) assignments[replica_.type(row).id] = assignment.mapped();
    retract_row(row);
  }
  return assignments;
}

void WorldHost::assign_all(std::uint64_t entity, const std::map<std::uint32_t, PeerId>& assignments) {
  for (const auto& [component, peer] : assignments) {
    if (const std::optional<RowRef> row = replica_.find(entity, component)) assignments_[*row] = peer;
  }
}

void WorldHost::redirect(std::uint64_t from, std::uint64_t to) {
  wire::PeerFrame& frame = replicator_.outbox().frame;
  for (wire::Emission& emission : *frame.mutable_emissions()) {
    if (emission.event().entity() == from) emission.mutable_event()->set_entity(to);
  }
  for (wire::Request& request : *frame.mutable_requests()) {
    if (request.entity() == from) request.set_entity(to);
  }
  interests_.move_anchors(from, to);
  for (const std::uint32_t slot : hierarchy_.children_of(from)) {
    const std::optional<RowRef> row = replica_.find_in_slot(slot, component_id<Parent>);
    if (!row || !journal_.is_there(*row)) continue;
    static_cast<Parent*>(projection_.value_of(*row))->entity = {to};
    commit_value(*row);
  }
}

}  // namespace mayfly::detail
