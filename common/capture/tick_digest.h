#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "scenery.h"

namespace mayfly::detail {

/// Notes what a tick touches, so that comparing costs what changed.
class TickDigest final : public TickObserver {
 public:
  struct Touch {
    std::uint64_t entity;
    /// 0 unless the tick brought this component's value.
    std::uint32_t component;
    auto operator<=>(const Touch&) const = default;
  };

  /// For the replica that it is about to observe.
  void start(Replica& replica) {
    replica_ = &replica;
    touches_.clear();
  }
  [[nodiscard]] std::vector<Touch>& touches() { return touches_; }

 private:
  void entity_added(std::uint64_t entity) override { touches_.push_back({entity, 0}); }
  bool row_added(RowRef row) override { return row_changed(row, {}); }
  bool row_changed(RowRef row, Leaves /*leaves*/) override {
    touches_.push_back({replica_->info(row).entity, replica_->type(row).id});
    return true;
  }
  void row_removed(RowRef row) override { entity_added(replica_->info(row).entity); }
  void entity_removed(std::uint64_t entity, std::span<const RowRef> /*rows*/, RemovalReason /*reason*/) override {
    entity_added(entity);
  }

  Replica* replica_ = nullptr;
  std::vector<Touch> touches_;
};

}  // namespace mayfly::detail
