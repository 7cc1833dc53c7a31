// The part of WorldHost that makes children follow their parents.
#include <spdlog/logger.h>

#include "world_host.h"

namespace mayfly::detail {

std::string WorldHost::find_parent_fault(std::uint64_t child, EntityId parent) const {
  if (parent.value == 0) return {};
  return hierarchy_.find_fault(child, parent.value, [this](std::uint32_t slot) -> std::optional<std::uint64_t> {
    // The world has the server's own writes before the replica does.
    const std::optional<RowRef> row = replica_.find_in_slot(slot, component_id<Parent>);
    if (row && replica_.info(*row).writer != PeerId::Server) return std::nullopt;
    return row ? static_cast<const Parent*>(projection_.value_of(*row))->entity.value : 0;
  });
}

bool WorldHost::is_saved_character(std::uint64_t entity) { return ties_.is_tied(entity) && !key_of(entity).empty(); }

void WorldHost::remove_children(std::uint64_t entity, RemovalReason reason) {
  for (const std::uint32_t slot : hierarchy_.children_of(entity)) {
    const EntityRecord& child = replica_.record(slot);
    // A child that the same group removes goes for its own reason.
    if (!child.detached) finish_removal(projection_.entity_with(child.id));
    if (child.detached || child.owner != 0 || is_saved_character(child.id)) continue;
    commit_written(child.id, component_id<Parent>);
    hierarchy_.reindex(slot);
    if (hierarchy_.parent_of(slot, Inherited::Lifetime) == replica_.slot_of(entity)) remove_family(child.id, reason);
  }
}

void WorldHost::update_children() {
  hierarchy_.update();
  for (const auto& [slot, fault] : hierarchy_.take_faults()) logger_.error("{}", fault);
  if (hierarchy_.empty()) return;
  // These were given their parent in the frame that removed it. The list grows as they go.
  for (std::size_t next = 0; next < journal_.deleted().size(); ++next) {
    const std::uint32_t parent = journal_.deleted()[next];
    if (replica_.record(parent).owner != 0) continue;
    for (const std::uint32_t slot : hierarchy_.children_of(replica_.record(parent).id)) {
      if (replica_.record(slot).owner != 0) continue;
      const std::optional<RowRef> row = replica_.find_in_slot(slot, component_id<Parent>);
      if (!replica_.record(slot).detached && row && !hierarchy_.read(replica_.view(*row)).own_lifetime &&
          !is_saved_character(replica_.record(slot).id))
        remove_family(replica_.record(slot).id,
                      journal_.is_unloaded(parent) ? RemovalReason::Unloaded : RemovalReason::Deleted);
    }
  }
  hierarchy_.update();
  child_placer_.place_children([this](RowRef row) { commit_value(row); });
}

void WorldHost::retract_new_descendants(std::uint64_t entity, const std::set<std::uint64_t>& spawned) {
  for (const std::uint32_t slot : hierarchy_.children_of(entity)) {
    const std::uint64_t child = replica_.record(slot).id;
    if (!spawned.contains(child) || !hierarchy_.parent_of(slot, Inherited::Lifetime) ||
        replica_.record(slot).detached || !key_of(child).empty())
      continue;
    // It ends with each login, so no saved entity replaces it.
    if (ties_.is_tied(child) && !replica_.find(child, component_id<Persistent>)) continue;
    retract_new_descendants(child, spawned);
    retract_rows(child);
    ties_.remove_all(child);
    auto& emissions = *replicator_.outbox().frame.mutable_emissions();
    const auto is_childs = [child](const wire::Emission& emission) { return emission.event().entity() == child; };
    emissions.erase(std::remove_if(emissions.begin(), emissions.end(), is_childs), emissions.end());
    retract_entity(slot);
  }
}

}  // namespace mayfly::detail
