#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "mayfly/core/time.h"
#include "member.h"
#include "replica/replica.h"

namespace mayfly::detail {

/// Decides who writes each row, and runs the handovers.
class Authorities {
 public:
  /// `on_transfer` is called once a row has its new writer.
  Authorities(Replica& replica, const Roster& roster, Duration handover_timeout,
              std::function<void(RowRef)> on_transfer)
      : replica_(replica), roster_(roster), handover_timeout_(handover_timeout), on_transfer_(std::move(on_transfer)) {}

  /// Whether `peer` writes the row under the grant that `epoch` names.
  [[nodiscard]] bool holds(PeerId peer, RowRef row, std::uint64_t epoch) const;
  [[nodiscard]] bool handing_over(RowRef row) const { return handovers_.contains(row); }

  /// Starts a handover, or gives the one under way a new goal.
  void hand_over(RowRef row, PeerId next, TimePoint now);
  /// Moves authority with no handover, to the server if `next` has left.
  void transfer(RowRef row, PeerId next);
  void release(PeerId peer, const wire::Release& release);
  void expire(TimePoint now);

  void forget_row(RowRef row);
  /// Call it once the peer is off the roster.
  void forget_peer(PeerId peer);

 private:
  struct Handover {
    PeerId next;
    TimePoint deadline;
  };

  void tell(PeerId peer, RowRef row, Authority authority) const;

  Replica& replica_;
  const Roster& roster_;
  Duration handover_timeout_;
  std::function<void(RowRef)> on_transfer_;
  std::map<RowRef, Handover> handovers_;
  std::set<std::pair<TimePoint, RowRef>> deadlines_;
  std::set<std::pair<PeerId, RowRef>> held_by_clients_;
  std::uint64_t last_epoch_ = 0;
};

}  // namespace mayfly::detail
