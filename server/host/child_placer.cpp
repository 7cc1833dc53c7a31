#include "child_placer.h"

#include <utility>

namespace mayfly::detail {

void ChildPlacer::place_children(const Commit& commit) {
  std::set<std::uint32_t> moved = find_moved();
  for (const std::uint64_t id : std::exchange(withheld_, {})) {
    if (const std::optional<std::uint32_t> slot = journal_.replica().slot_of(id)) moved.insert(*slot);
  }
  std::vector<std::uint32_t> tree;
  for (const std::uint32_t slot : moved) {
    std::optional<std::uint32_t> ancestor = hierarchy_.parent_of(slot, Inherited::Position);
    while (ancestor && !moved.contains(*ancestor)) ancestor = hierarchy_.parent_of(*ancestor, Inherited::Position);
    if (!ancestor) hierarchy_.list_tree(slot, Inherited::Position, tree);
  }
  for (const std::uint32_t slot : tree) {
    const EntityRecord& record = journal_.replica().record(slot);
    if (record.detached || !hierarchy_.parent_of(slot, Inherited::Position)) continue;
    is_withheld(slot) ? withheld_.push_back(record.id) : place(slot, commit);
  }
}

bool ChildPlacer::is_withheld(std::uint32_t slot) const {
  const std::optional<std::uint32_t> parent =
      fog_.empty() ? std::nullopt : hierarchy_.parent_of(slot, Inherited::Position);
  return parent && (fog_.hides(*parent, hierarchy_.writer_of_link(slot)) || is_withheld(*parent));
}

std::set<std::uint32_t> ChildPlacer::find_moved() const {
  Replica& replica = journal_.replica();
  std::set<std::uint32_t> moved;
  for (const std::uint32_t component : {component_id<Position>, component_id<Rotation>, component_id<Parent>}) {
    const std::uint32_t table = replica.model().find_component(component)->index;
    for (const WrittenRow row : journal_.table(table).written) {
      if (const std::uint32_t slot = replica.info({table, row.place}).slot; hierarchy_.is_related(slot))
        moved.insert(slot);
    }
  }
  for (const std::uint32_t slot : journal_.touched()) {
    if (!hierarchy_.is_related(slot)) continue;
    journal_.each_row(slot, [&](RowRef row) {
      if (journal_.added(row) || journal_.removed(row)) moved.insert(slot);
    });
  }
  // An orphan with no Rotation no longer turns its own children.
  for (const std::uint32_t slot : journal_.deleted()) {
    for (const std::uint32_t child : hierarchy_.children_of(replica.record(slot).id)) moved.insert(child);
  }
  moved.insert(hierarchy_.relinked().begin(), hierarchy_.relinked().end());
  return moved;
}

void ChildPlacer::place(std::uint32_t slot, const Commit& commit) const {
  Replica& replica = journal_.replica();
  const std::optional<WorldPose> pose =
      WorldPoses(world_).inherited_pose(projection_.entity_with(replica.record(slot).id));
  if (!pose) return;
  const auto write = [&]<class T>(const T& value) {
    const std::optional<RowRef> row = replica.find_in_slot(slot, component_id<T>);
    if (!row || replica.info(*row).writer != PeerId::Server) return;
    *static_cast<T*>(projection_.value_of(*row)) = value;
    commit(*row);
  };
  write(pose->position);
  write(Rotation{pose->rotation});
}

}  // namespace mayfly::detail
