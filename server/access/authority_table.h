#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "mayfly/core/time.h"
#include "peers/room_peer.h"
#include "protocol/replica.h"

namespace mayfly::detail {

/// Decides who writes each row, and runs the handovers.
class AuthorityTable {
 public:
  struct Hooks {
    /// Whether the server's systems have been told that they hold a row.
    std::function<bool(RowRef)> is_announced;
    /// Called once a row has its new writer.
    std::function<void(RowRef)> on_transfer;
    /// Called with all that a peer is told.
    std::function<void(PeerId, RowRef, Authority)> on_notify;
  };

  AuthorityTable(Journal& journal, const PeerTable& peers, Duration handover_timeout, Hooks hooks)
      : journal_(journal),
        replica_(journal.replica()),
        peer_table_(peers),
        handover_timeout_(handover_timeout),
        hooks_(std::move(hooks)) {}

  /// Whether `peer` writes the row under the grant that `epoch` names.
  [[nodiscard]] bool holds(PeerId peer, RowRef row, std::uint64_t epoch) const;
  [[nodiscard]] bool handing_over(RowRef row) const { return handovers_.contains(row); }
  /// Who writes the row once any handover has ended.
  [[nodiscard]] PeerId goal_of(RowRef row) const;
  [[nodiscard]] std::vector<RowRef> rows_of(PeerId client) const;

  /// Those whose handover is to end with it.
  [[nodiscard]] std::vector<RowRef> rows_bound_for(PeerId client) const;
  [[nodiscard]] bool holds_any(PeerId client) const {
    const auto first = held_by_clients_.lower_bound({client, {}});
    return first != held_by_clients_.end() && first->first == client;
  }

  /// Starts a handover, or gives the one under way a new goal. A row that nobody knows of holding needs none.
  void assign(RowRef row, PeerId next, TimePoint now);
  /// Moves authority with no handover, to the server if `next` has left or is unavailable.
  void transfer(RowRef row, PeerId next);
  void release(PeerId peer, const wire::Release& release);
  void expire(TimePoint now);

  void forget_row(RowRef row);
  /// Takes all that a client holds, with no handover. Call it once the client has left or is unavailable.
  void revoke_all(PeerId client);

 private:
  struct Handover {
    PeerId next;
    TimePoint deadline;
  };

  void notify(PeerId peer, RowRef row, Authority authority) const;

  Journal& journal_;
  Replica& replica_;
  const PeerTable& peer_table_;
  Duration handover_timeout_;
  Hooks hooks_;
  std::map<RowRef, Handover> handovers_;
  std::set<std::pair<TimePoint, RowRef>> deadlines_;
  std::set<std::pair<PeerId, RowRef>> held_by_clients_;
  std::uint64_t last_epoch_ = 0;
};

}  // namespace mayfly::detail
