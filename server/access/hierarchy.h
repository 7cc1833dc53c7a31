#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "mayfly/parents.h"
#include "protocol/journal.h"
#include "schema/binding.h"

namespace mayfly::detail {

/// What a child takes from its parent, unless its Parent component says otherwise.
enum class Inherited : std::uint8_t { Position = 1, Interest = 2, Access = 4, Lifetime = 8, Any = 16 };

/// Indexes the Parent components. It has no cycle, and no entity in it has more than max_parent_depth ancestors.
///
/// An entity that is deleted keeps its links until the tick ends, since clients are sent its last events.
class Hierarchy {
 public:
  /// The id that an entity's Parent is about to name, if that differs from the index.
  using PendingParent = std::function<std::optional<std::uint64_t>(std::uint32_t slot)>;

  explicit Hierarchy(Journal& journal);

  [[nodiscard]] bool empty() const { return links_.empty(); }
  [[nodiscard]] std::uint32_t table() const { return type_.index; }
  [[nodiscard]] Parent read(RowView row) const;

  /// Indexes the entity's Parent as it is in the replica now.
  void reindex(std::uint32_t slot);
  /// Re-indexes the touched entities, and touches the relatives whose view, access or saving depends on them.
  void update();
  /// For an entity that is being removed while its parent stays: it is then not saved with that parent.
  void end_shared_lifetime(std::uint32_t slot);
  void end_tick();

  /// For a shared world, where a parent that is not here may be on another server, with rules that hide its children.
  void allow_remote_parents() { has_remote_parents_ = true; }
  [[nodiscard]] bool may_await_parents() const { return has_remote_parents_ && !empty(); }
  /// The id of the parent that decides who sees the entity, if that is not here and may exist. Otherwise 0.
  [[nodiscard]] std::uint64_t awaited_parent(std::uint32_t slot) const;
  /// An orphan is known to have lost its parent, and stays one until its Parent changes.
  [[nodiscard]] bool is_orphan(std::uint32_t slot) const { return orphans_.contains(slot); }
  void set_orphan(std::uint32_t slot, bool is_orphan);
  /// For an entity that has left the whole world.
  void orphan_children(std::uint64_t id);

  /// Describes each link that has been ignored since the last call, because it would break the rules above.
  [[nodiscard]] std::map<std::uint32_t, std::string> take_faults() { return std::exchange(faults_, {}); }
  /// The parent's id for each such link that is still ignored, by the child's slot.
  [[nodiscard]] std::map<std::uint32_t, std::uint64_t> ignored_links() const;

  /// Why `child` cannot have this parent; empty if it can. `child` is 0 for an entity that does not exist yet.
  [[nodiscard]] std::string find_fault(std::uint64_t child, std::uint64_t parent,
                                       const PendingParent& pending = nullptr) const;

  // These take and return slots.
  [[nodiscard]] std::optional<std::uint32_t> parent_of(std::uint32_t slot, Inherited what) const;
  [[nodiscard]] std::uint32_t root_of(std::uint32_t slot, Inherited what) const;
  /// The writer of the Parent of an entity that has one.
  [[nodiscard]] PeerId writer_of_link(std::uint32_t slot) const;
  [[nodiscard]] int depth_of(std::uint32_t slot) const;
  [[nodiscard]] bool is_related(std::uint32_t slot) const {
    return links_.contains(slot) || children_.contains(journal_.replica().record(slot).id);
  }
  /// The entities whose Parent names this id, whether or not it is in the world.
  [[nodiscard]] std::vector<std::uint32_t> children_of(std::uint64_t id) const;
  /// Appends the entity, and then its descendants, each after its parent.
  void list_tree(std::uint32_t slot, Inherited what, std::vector<std::uint32_t>& slots) const;
  /// The touched entities that have or had relatives. They may be in a view without being in its shapes.
  [[nodiscard]] const std::set<std::uint32_t>& touched_relatives() const { return touched_relatives_; }
  /// The entities whose link has changed in this tick.
  [[nodiscard]] const std::set<std::uint32_t>& relinked() const { return relinked_; }

 private:
  struct Link {
    std::uint64_t parent = 0;
    /// A mask of Inherited.
    unsigned inherited = 0;

    bool operator==(const Link&) const = default;
  };

  [[nodiscard]] Link link_in_replica(std::uint32_t slot) const;
  [[nodiscard]] int height_of(std::uint64_t id, const PendingParent& pending) const;
  void retry_ignored(std::vector<std::uint32_t>& linked);
  void touch_relative(std::uint32_t slot);
  void unlink(std::uint32_t slot);

  Journal& journal_;
  const ComponentType& type_;
  Binding binding_;
  std::unordered_map<std::uint32_t, Link> links_;
  /// By the parent's id.
  std::unordered_map<std::uint64_t, std::set<std::uint32_t>> children_;
  std::map<std::uint32_t, Link> ignored_;
  bool has_remote_parents_ = false;
  std::set<std::uint32_t> orphans_;
  std::set<std::uint32_t> touched_relatives_;
  std::set<std::uint32_t> relinked_;
  /// The ids of the parents that have lost a child since the last update().
  std::vector<std::uint64_t> former_parents_;
  std::map<std::uint32_t, std::string> faults_;
  Journal::Stamp updated_ = 0;
};

}  // namespace mayfly::detail
