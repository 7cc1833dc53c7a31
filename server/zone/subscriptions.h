#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "want.h"
#include "zone_context.h"

namespace mayfly::detail {

/// Indexes this server's own entities by cell, and works out which other servers want each.
class Subscriptions {
 public:
  explicit Subscriptions(ZoneContext& context) : context_(context) {}

  void apply(ServerId server, const zone::Wants& wants);
  void forget(ServerId server);
  /// The version of the server's Wants, once every entity that they concern has been listed by take_changed().
  [[nodiscard]] std::optional<std::uint64_t> met_version_of(ServerId server) const;

  /// Follows this tick's changes. Returns the slots of the entities that have been touched, or have changed cell.
  std::vector<std::uint32_t> follow_entities();
  /// For an entity that has gone, or is another server's now.
  void remove(std::uint32_t slot) { place(slot, std::nullopt); }

  /// Queues all of this server's entities for take_changed().
  void review_all();
  /// Appends some of the slots of the entities for which a server's wants have changed. The rest wait for later ticks.
  void take_changed(std::vector<std::uint32_t>& slots);
  /// Appends the servers that want the entity.
  void list_subscribers(std::uint32_t slot, std::vector<ServerId>& servers);

  [[nodiscard]] CellLoads loads() const;
  [[nodiscard]] std::size_t cell_count() const { return cells_.size(); }

 private:
  struct Subscriber {
    std::uint64_t version = 0;
    std::set<CellBox> boxes{};
  };
  struct OccupiedCell {
    std::set<std::uint32_t> slots{};
    std::set<ServerId> subscribers{};
  };

  /// Returns whether the cell is a new one for the entity.
  bool place(std::uint32_t slot, const std::optional<Cell>& cell);
  void change(ServerId server, const Want& want, bool is_added, std::vector<CellBox>& changed_boxes);
  void review_cells(ServerId server, const std::vector<CellBox>& changed_boxes);

  ZoneContext& context_;
  std::map<ServerId, Subscriber> subscribers_;
  /// The wants that are not boxes.
  std::map<Want, std::set<ServerId>> by_want_;
  std::map<Cell, OccupiedCell> cells_;
  std::set<std::uint32_t> changed_;
  /// Where take_changed() goes on, so that no slot is passed over for ever.
  std::uint32_t cursor_ = 0;
};

}  // namespace mayfly::detail
