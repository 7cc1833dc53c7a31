#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "capture/recorded_server.h"
#include "capture/value_comparer.h"
#include "mayfly/capture/difference.h"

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
  void start(Replica& replica);
  [[nodiscard]] std::vector<Touch>& touches() { return touches_; }

 private:
  void entity_added(std::uint64_t entity) override { touches_.push_back({entity, 0}); }
  bool row_added(RowRef row) override { return row_changed(row, {}); }
  bool row_changed(RowRef row, Leaves leaves) override;
  void row_removed(RowRef row) override { entity_added(replica_->info(row).entity); }
  void entity_removed(std::uint64_t entity, std::span<const RowRef> /*rows*/, bool /*departed*/) override {
    entity_added(entity);
  }

  Replica* replica_ = nullptr;
  std::vector<Touch> touches_;
};

/// Compares two runs, tick by tick. What only one of their schemas has is passed over.
class TickComparer {
 public:
  struct Side {
    Scenery& scenery;
    TickDigest& digest;
    /// Whether the scenery's last tick is the one being compared.
    bool has_tick = true;
    /// A server put updates off, so only the values that this tick brought are sure to be current.
    bool is_owed = false;
    // These are null unless it is all of a server.
    const RecordedServer* server = nullptr;
    const capture::ServerTick* server_tick = nullptr;
  };

  TickComparer(const SchemaModel& first, const SchemaModel& second);

  /// The first call compares all of the two worlds.
  std::optional<Difference> compare(std::uint64_t tick, const Side& first, const Side& second);

 private:
  using Sides = std::pair<const Side&, const Side&>;

  [[nodiscard]] std::vector<std::uint64_t> entities_to_compare(Sides sides);
  [[nodiscard]] std::optional<Difference> compare_entity(std::uint64_t entity, Sides sides) const;
  [[nodiscard]] std::optional<Difference> compare_rows(RowRef first, RowRef second, Sides sides) const;
  [[nodiscard]] std::optional<Difference> compare_events(Sides sides) const;
  [[nodiscard]] std::optional<Difference> compare_calls(Sides sides) const;
  [[nodiscard]] std::optional<Difference> compare_answers(Sides sides) const;

  ValueComparer values_;
  bool has_one_schema_;
  bool has_compared_ = false;
  /// Entities whose values could not all be compared when they changed.
  std::set<std::uint64_t> put_off_;
};

}  // namespace mayfly::detail
