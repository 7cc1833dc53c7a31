#include "hierarchy.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace mayfly::detail {

Hierarchy::Hierarchy(Journal& journal)
    : journal_(journal),
      type_(*journal.replica().model().find_component(component_id<Parent>)),
      binding_(type_, Reflect<Parent>::table()) {}

Parent Hierarchy::read(RowView row) const {
  Parent parent;
  // It has no blobs, so it cannot be malformed.
  std::ignore = binding_.load_all(row, &parent);
  return parent;
}

Hierarchy::Link Hierarchy::link_in_replica(std::uint32_t slot) const {
  const Replica& replica = journal_.replica();
  const std::optional<RowRef> row = replica.record(slot).id != 0 ? replica.find_in_slot(slot, type_.id) : std::nullopt;
  const Parent parent = row ? read(replica.view(*row)) : Parent{};
  if (parent.entity.value == 0) return {};
  const auto unless = [](bool is_own, Inherited what) { return is_own ? 0 : static_cast<unsigned>(what); };
  return {parent.entity.value,
          unless(parent.own_position, Inherited::Position) | unless(parent.own_interest, Inherited::Interest) |
              unless(parent.own_access, Inherited::Access) | unless(parent.own_lifetime, Inherited::Lifetime) |
              static_cast<unsigned>(Inherited::Any)};
}

void Hierarchy::reindex(std::uint32_t slot) {
  if (journal_.replica().record(slot).detached) return;
  const Link link = link_in_replica(slot);
  const auto indexed = links_.find(slot);
  const auto ignored = ignored_.find(slot);
  if (link == (indexed != links_.end() ? indexed->second : ignored != ignored_.end() ? ignored->second : Link{}))
    return;
  unlink(slot);
  const std::uint64_t id = journal_.replica().record(slot).id;
  if (id == 0) {
    touched_relatives_.erase(slot);
    relinked_.erase(slot);
    return;
  }
  if (!journal_.is_new(slot)) relinked_.insert(slot);
  touch_relative(slot);
  if (link.parent == 0) return;

  if (const std::string fault = find_fault(id, link.parent); !fault.empty()) {
    faults_[slot] = "the Parent of entity " + std::to_string(id) + " is ignored, since " + fault;
    ignored_[slot] = link;
    return;
  }
  links_[slot] = link;
  children_[link.parent].insert(slot);
}

void Hierarchy::touch_relative(std::uint32_t slot) {
  journal_.touch(slot);
  touched_relatives_.insert(slot);
}

void Hierarchy::unlink(std::uint32_t slot) {
  ignored_.erase(slot);
  faults_.erase(slot);
  orphans_.erase(slot);
  const auto link = links_.extract(slot);
  if (!link) return;
  const auto siblings = children_.find(link.mapped().parent);
  siblings->second.erase(slot);
  if (siblings->second.empty()) children_.erase(siblings);
  former_parents_.push_back(link.mapped().parent);
}

// The link that made a cycle may have gone since, as when a parent and its child change places in one frame.
void Hierarchy::retry_ignored(std::vector<std::uint32_t>& linked) {
  for (const auto& [slot, link] : std::map(ignored_)) {
    if (!find_fault(journal_.replica().record(slot).id, link.parent).empty()) continue;
    ignored_.erase(slot);
    reindex(linked.emplace_back(slot));
  }
}

void Hierarchy::update() {
  const Journal::Stamp since = std::exchange(updated_, journal_.stamp());
  if (former_parents_.empty() && (since == updated_ || journal_.replica().table(type_.index).row_count() == 0)) return;
  std::vector<std::uint32_t> touched;
  for (const std::uint32_t slot : journal_.touched()) {
    if (journal_.stamp_of(slot) > since) touched.push_back(slot);
  }
  for (const std::uint32_t slot : touched) reindex(slot);
  if (!former_parents_.empty()) retry_ignored(touched);

  const Journal::Stamp before = journal_.stamp();
  std::vector<std::uint32_t> tree;
  for (const std::uint32_t slot : touched) {
    if (journal_.stamp_of(slot) > before || !is_related(slot)) continue;
    tree.clear();
    list_tree(slot, Inherited::Any, tree);
    for (const std::uint32_t member : tree) touch_relative(member);
  }
  // A query may match a family for the sake of one member, and the spatial index knows a family by its root.
  for (const std::uint32_t slot : touched) {
    if (is_related(slot)) touch_relative(root_of(slot, Inherited::Interest));
  }
  for (const std::uint64_t id : std::exchange(former_parents_, {})) {
    if (const std::optional<std::uint32_t> slot = journal_.slot_of(id))
      touch_relative(root_of(*slot, Inherited::Interest));
  }
  updated_ = journal_.stamp();
}

void Hierarchy::end_shared_lifetime(std::uint32_t slot) {
  if (const auto link = links_.find(slot); link != links_.end())
    link->second.inherited &= ~static_cast<unsigned>(Inherited::Lifetime);
}

void Hierarchy::end_tick() {
  if (empty() && ignored_.empty() && touched_relatives_.empty()) return;
  // The next tick reconsiders their families, which they have kept in view until now.
  for (const std::uint32_t slot : journal_.deleted()) unlink(slot);
  touched_relatives_.clear();
  relinked_.clear();
}

std::uint64_t Hierarchy::awaited_parent(std::uint32_t slot) const {
  const auto link = has_remote_parents_ ? links_.find(slot) : links_.end();
  constexpr unsigned sight = static_cast<unsigned>(Inherited::Access) | static_cast<unsigned>(Inherited::Interest);
  const bool is_awaited = link != links_.end() && (link->second.inherited & sight) != 0 && !is_orphan(slot) &&
                          !parent_of(slot, Inherited::Any);
  return is_awaited ? link->second.parent : 0;
}

void Hierarchy::set_orphan(std::uint32_t slot, bool is_orphan) {
  if (!has_remote_parents_ || !links_.contains(slot)) return;
  if (is_orphan ? orphans_.insert(slot).second : orphans_.erase(slot) != 0) journal_.touch(slot);
}

void Hierarchy::orphan_children(std::uint64_t id) {
  if (!has_remote_parents_) return;
  const Replica& replica = journal_.replica();
  const bool is_own = replica.record(replica.entities().at(id)).owner == 0;
  for (const std::uint32_t child : children_of(id)) {
    // If they share a lifetime and either is a copy, the child's server has yet to remove it.
    const bool is_settled = is_own && replica.record(child).owner == 0;
    if (is_settled || (links_.at(child).inherited & static_cast<unsigned>(Inherited::Lifetime)) == 0)
      set_orphan(child, true);
  }
}

std::map<std::uint32_t, std::uint64_t> Hierarchy::ignored_links() const {
  std::map<std::uint32_t, std::uint64_t> parents;
  for (const auto& [slot, link] : ignored_) parents.emplace(slot, link.parent);
  return parents;
}

std::string Hierarchy::find_fault(std::uint64_t child, std::uint64_t parent, const PendingParent& pending) const {
  int depth = height_of(child, pending);
  for (std::uint64_t ancestor = parent; ancestor != 0 && depth <= max_parent_depth; ++depth) {
    if (ancestor == child) return "an entity cannot be its own ancestor";
    const std::optional<std::uint32_t> slot = journal_.slot_of(ancestor);
    const auto link = slot ? links_.find(*slot) : links_.end();
    const std::optional<std::uint64_t> next = slot && pending ? pending(*slot) : std::nullopt;
    ancestor = next.value_or(link != links_.end() ? link->second.parent : 0);
  }
  if (depth <= max_parent_depth) return {};
  return "an entity can have at most " + std::to_string(max_parent_depth) + " ancestors";
}

int Hierarchy::height_of(std::uint64_t id, const PendingParent& pending) const {
  const auto children = children_.find(id);
  if (children == children_.end()) return 0;
  int height = 0;
  for (const std::uint32_t slot : children->second) {
    const EntityRecord& child = journal_.replica().record(slot);
    if (!child.detached && (!pending || pending(slot).value_or(id) == id))
      height = std::max(height, 1 + height_of(child.id, pending));
  }
  return height;
}

std::optional<std::uint32_t> Hierarchy::parent_of(std::uint32_t slot, Inherited what) const {
  const auto link = empty() ? links_.end() : links_.find(slot);
  if (link == links_.end() || (link->second.inherited & static_cast<unsigned>(what)) == 0) return std::nullopt;
  const Replica& replica = journal_.replica();
  return replica.record(slot).detached ? journal_.slot_of(link->second.parent) : replica.slot_of(link->second.parent);
}

std::uint32_t Hierarchy::root_of(std::uint32_t slot, Inherited what) const {
  while (const std::optional<std::uint32_t> parent = parent_of(slot, what)) slot = *parent;
  return slot;
}

PeerId Hierarchy::writer_of_link(std::uint32_t slot) const {
  Replica& replica = journal_.replica();
  const std::optional<RowRef> row = replica.find_in_slot(slot, type_.id);
  return row ? replica.info(*row).writer : PeerId::Server;
}

int Hierarchy::depth_of(std::uint32_t slot) const {
  const std::optional<std::uint32_t> parent = parent_of(slot, Inherited::Any);
  return parent ? 1 + depth_of(*parent) : 0;
}

std::vector<std::uint32_t> Hierarchy::children_of(std::uint64_t id) const {
  const auto children = children_.find(id);
  if (children == children_.end()) return {};
  return {children->second.begin(), children->second.end()};
}

// For Inherited::Any, it also lists the children that have outlived a parent that was deleted in this tick.
void Hierarchy::list_tree(std::uint32_t slot, Inherited what, std::vector<std::uint32_t>& slots) const {
  slots.push_back(slot);
  const auto children = children_.find(journal_.replica().record(slot).id);
  if (children == children_.end()) return;
  for (const std::uint32_t child : children->second) {
    if (what == Inherited::Any || parent_of(child, what)) list_tree(child, what, slots);
  }
}

}  // namespace mayfly::detail
