#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "mayfly/core/time.h"
#include "protocol/datagram.h"
#include "protocol/tick_encoder.h"

namespace mayfly::detail {

/// Tracks the rows that one client has been sent in latest-wins datagrams.
///
/// Datagrams are not acknowledged. A row sent in one is *unconfirmed*: the server does not know which value the client
/// has, so it cannot send deltas for the row. The row is *confirmed* by sending it in full on the stream, which happens
/// when it stops changing, and whenever a reliable message depends on it.
///
/// A row's *fence* is the last tick on the stream that a datagram must not overtake: the tick of the row's addition, of
/// a delta, or of an event or a handover on its entity.
class DatagramRowState {
 public:
  /// Rows that were sent earlier start with `tick` as their fence.
  DatagramRowState(Replica& replica, std::uint64_t tick) : replica_(replica), first_tick_(tick), last_fence_(tick) {}

  /// `is_open` is false while the link cannot carry datagrams.
  void begin_tick(std::uint64_t tick, bool is_open) {
    tick_ = tick;
    is_open_ = is_open;
  }

  // `own` is a row with the client's row index, and `row` is the same row with the server's.

  /// The row is new to the client.
  void add_row(RowRef own);
  void fence(RowRef own);
  /// Queues the row for a datagram, and returns its approximate size. Empty if the row must go on the stream.
  std::optional<std::size_t> try_send(RowRef own, RowRef row);
  [[nodiscard]] bool is_unconfirmed(RowRef own) { return state_of(own).is_unconfirmed; }
  /// Marks the row as confirmed, and returns whether it was unconfirmed.
  bool confirm(RowRef own);

  /// Calls `resend(own)` for each unconfirmed row that has stopped changing, or with `all`, for every unconfirmed row.
  /// If `resend` returns true, the row's next update goes on the stream.
  template <class Resend>
  void resend_unconfirmed(TimePoint now, bool all, Resend resend) {
    if (!all && now < next_review_) return;
    if (!all) next_review_ = now + review_period;
    std::erase_if(unconfirmed_, [&](RowRef own) {
      RowState& state = state_of(own);
      if (state.is_unconfirmed && !all && std::exchange(state.has_moved, false)) return false;
      if (state.is_unconfirmed && !resend(own)) return false;
      state.must_confirm = state.is_unconfirmed;
      state.is_listed = false;
      return true;
    });
  }

  [[nodiscard]] bool has_unconfirmed_rows() const { return !unconfirmed_.empty(); }
  /// Whether this tick must be sent on the stream, even if it is empty there.
  [[nodiscard]] bool needs_tick() const { return last_fence_ == tick_ || sent_bytes_ != 0; }
  [[nodiscard]] std::size_t sent_bytes() const { return sent_bytes_; }
  /// If `send` is null, the datagrams are dropped. If `sizes` is not null, it receives the bytes sent for each table.
  void end_tick(const DatagramEncoder::Send& send, std::vector<TickEncoder::TableSize>* sizes);

 private:
  /// A row counts as at rest after one or two of these periods without a change.
  static constexpr Duration review_period = std::chrono::milliseconds{50};

  struct RowState {
    std::uint64_t fence = 0;
    bool is_unconfirmed = false;
    /// Sent in a datagram since the last review.
    bool has_moved = false;
    bool must_confirm = false;
    bool is_listed = false;
  };

  struct TableState {
    /// By the client's row index.
    std::vector<RowState> states;
    std::vector<DatagramRow> outgoing;
  };

  RowState& state_of(RowRef own);

  Replica& replica_;
  std::uint64_t first_tick_;
  std::uint64_t last_fence_;
  std::uint64_t tick_ = 0;
  bool is_open_ = false;
  std::size_t sent_bytes_ = 0;
  TimePoint next_review_{};
  /// By table.
  std::map<std::uint32_t, TableState> tables_;
  /// May include rows that have since been confirmed.
  std::vector<RowRef> unconfirmed_;
};

}  // namespace mayfly::detail
