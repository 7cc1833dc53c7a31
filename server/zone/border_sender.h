#pragma once

#include <map>
#include <set>
#include <vector>

#include "entity_copier.h"
#include "subscriptions.h"

namespace mayfly::detail {

/// Keeps other servers' copies of this server's entities up to date, with one Frame for each in a tick.
class BorderSender {
 public:
  BorderSender(ZoneContext& context, Subscriptions& subscriptions, EntityCopier& copier)
      : context_(context), subscriptions_(subscriptions), copier_(copier) {}

  /// Adds this tick's changes and events to the links' frames. `changed` has the entities whose audience may be new.
  void describe_tick(std::vector<std::uint32_t> changed);
  /// Moves the frames that have anything to say to the links' outboxes.
  void finish_frames();

  void note_doubt(ServerId server, const zone::Location& copy) { doubts_.emplace_back(server, copy); }
  void set_audience(std::uint32_t slot, std::vector<ServerId> audience);
  void forget(ServerId server);

 private:
  struct Receiver {
    std::size_t copy_count = 0;
    /// Its backlog is too long, so it has no copies until it has caught up.
    bool is_behind = false;
    std::uint64_t met_wants = 0;
    TimePoint next_heartbeat{};
  };
  /// One table's changes for one server.
  struct Stream {
    zone::RowChanges* changes = nullptr;
    std::uint64_t last_entity = 0;
  };

  static constexpr ServerId several = UINT32_MAX;

  [[nodiscard]] std::span<const ServerId> audience_of(std::uint32_t slot) const;
  void bound_backlogs();
  void answer_doubts();
  void describe_changes(std::uint32_t table);
  void review_family(std::uint32_t root);
  void send_entity(std::uint32_t slot, const std::vector<ServerId>& audience);
  void describe_events();

  ZoneContext& context_;
  Subscriptions& subscriptions_;
  EntityCopier& copier_;
  std::map<ServerId, Receiver> receivers_;
  /// By slot: the one server that has a copy, 0 for none, or `several`. It saves two cache misses for each moved
  /// entity.
  std::vector<ServerId> sole_receivers_;
  std::vector<std::pair<ServerId, zone::Location>> doubts_;
  /// The copies that this tick removes, by slot. They still get its events.
  std::multimap<std::uint32_t, ServerId> removed_;
};

}  // namespace mayfly::detail
