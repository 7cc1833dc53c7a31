#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "protocol/change_set.h"

namespace mayfly::detail {

/// Lists what a tick changes, so that a comparison takes time in proportion to the changes.
class TickDigest {
 public:
  struct Touch {
    std::uint64_t entity;
    /// 0 unless the tick brought this component's value.
    std::uint32_t component;
    auto operator<=>(const Touch&) const = default;
  };

  /// Empties the digest, and returns a handler that fills it.
  ChangeHandler start() {
    touches_.clear();
    return [this](const ChangeSet& changes) {
      add(changes);
      return Result<>();
    };
  }

  [[nodiscard]] std::vector<Touch>& touches() { return touches_; }

 private:
  void add(const ChangeSet& changes) {
    Replica& replica = *changes.replica;
    const auto add_value = [&](RowRef row) { touches_.push_back({replica.info(row).entity, replica.type(row).id}); };
    for (const ChangeSet::AddedEntity& entity : changes.added_entities) touches_.push_back({entity.id, 0});
    for (const ChangeSet::TableDelta* delta : changes.tables) {
      delta->updated.each_row([&](RowRef row, Leaves /*leaves*/) { add_value(row); });
      for (const std::uint32_t place : delta->removed)
        touches_.push_back({replica.info({delta->table, place}).entity, 0});
      for (const std::uint32_t place : delta->added) add_value({delta->table, place});
    }
    for (const ChangeSet::RemovedEntity& entity : changes.removed_entities) touches_.push_back({entity.id, 0});
  }

  std::vector<Touch> touches_;
};

}  // namespace mayfly::detail
