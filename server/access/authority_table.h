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

/// Tracks the writer of each row, and runs handovers.
class AuthorityTable {
 public:
  struct Hooks {
    /// Whether the server's systems have been notified of the row.
    std::function<bool(RowRef)> is_announced;
    /// Called once a row has its new writer.
    std::function<void(RowRef)> on_transfer;
    /// Called for every authority notification sent to a peer.
    std::function<void(PeerId, RowRef, Authority)> on_notify;
  };

  AuthorityTable(Journal& journal, const PeerTable& peers, Duration handover_timeout, Hooks hooks)
      : journal_(journal),
        replica_(journal.replica()),
        peer_table_(peers),
        handover_timeout_(handover_timeout),
        hooks_(std::move(hooks)) {}

  /// Whether `peer` is the row's writer, under the grant with this epoch.
  [[nodiscard]] bool holds(PeerId peer, RowRef row, std::uint64_t epoch) const;
  [[nodiscard]] bool handing_over(RowRef row) const { return handovers_.contains(row); }
  /// The row's writer once any handover in progress has finished.
  [[nodiscard]] PeerId next_writer_of(RowRef row) const;
  [[nodiscard]] std::vector<RowRef> rows_of(PeerId client) const;

  /// The rows that are being handed over to the client.
  [[nodiscard]] std::vector<RowRef> rows_handed_to(PeerId client) const;
  [[nodiscard]] bool holds_any(PeerId client) const {
    const auto first = held_by_clients_.lower_bound({client, {}});
    return first != held_by_clients_.end() && first->first == client;
  }

  /// Starts a handover, or redirects the one in progress. A row that the server's systems have not yet seen is
  /// transferred at once.
  void assign(RowRef row, PeerId next, TimePoint now);
  /// Moves authority at once, with no handover. It goes to the server if `next` has left or is unavailable.
  void transfer(RowRef row, PeerId next);
  void release(PeerId peer, const wire::Release& release);
  void expire(TimePoint now);

  void forget_row(RowRef row);
  /// Revokes all of a client's authority with no handover. Call after the client has left or become unavailable.
  void revoke_all(PeerId client);

  // For a world that servers share.

  /// So that no two servers use the same epoch.
  void start_epochs_after(std::uint64_t epoch) { last_epoch_ = epoch; }
  /// From now on, what would go to this server goes to `server`. The rows that this server has are handed over.
  void leave_for(std::uint32_t slot, PeerId server, TimePoint now);
  void stay(std::uint32_t slot) { leaving_.erase(slot); }
  /// Takes over a grant that another server has made, and tells the peers whatever is new to them.
  void mirror(RowRef row, PeerId writer, std::uint64_t epoch, bool is_loss_imminent);

 private:
  struct Handover {
    PeerId next;
    TimePoint deadline;
  };

  void notify(PeerId peer, RowRef row, Authority authority) const;
  /// The server that has a row when no client does.
  [[nodiscard]] PeerId server_for(RowRef row) const;

  Journal& journal_;
  Replica& replica_;
  const PeerTable& peer_table_;
  Duration handover_timeout_;
  Hooks hooks_;
  std::map<RowRef, Handover> handovers_;
  std::set<std::pair<TimePoint, RowRef>> deadlines_;
  std::set<std::pair<PeerId, RowRef>> held_by_clients_;
  /// By slot.
  std::map<std::uint32_t, PeerId> leaving_;
  /// The rows of copies whose writer has been told LossImminent.
  std::set<RowRef> mirrored_handovers_;
  std::uint64_t last_epoch_ = 0;
};

}  // namespace mayfly::detail
