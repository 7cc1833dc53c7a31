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

/// What one client has been sent on the latest-wins lane.
///
/// Nothing on it is acknowledged. A row that has been in a datagram is *adrift*: the server does not know which value
/// the client has, so it is off the chain. It *lands* by being sent whole on the stream, which happens when it comes to
/// rest, and whenever something reliable depends on it. A row's *fence* is the last tick of the stream that no datagram
/// may overtake: that of its addition, of a step on the chain, or of an event or a handover on its entity.
class DatagramRowState {
 public:
  /// Whatever was sent before is behind the fence of `tick`.
  DatagramRowState(Replica& replica, std::uint64_t tick) : replica_(replica), first_tick_(tick), last_fence_(tick) {}

  /// It is closed while the link has no datagrams.
  void begin_tick(std::uint64_t tick, bool is_open) {
    tick_ = tick;
    is_open_ = is_open;
  }

  // `own` is a row at the client's place, and `row` the same at the server's.

  /// The row is new to the client.
  void add_row(RowRef own);
  void fence(RowRef own);
  /// Returns about how many bytes it took; none if the row must go on the stream.
  std::optional<std::size_t> try_send(RowRef own, RowRef row);
  [[nodiscard]] bool is_unconfirmed(RowRef own) { return state_of(own).is_unconfirmed; }
  /// Returns whether it was adrift.
  bool confirm(RowRef own);

  /// Calls `recall(own)` for the rows that have come to rest, or for all that are adrift. Unless it returns false,
  /// their next update is reliable.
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
  /// Whether this tick must be on the stream, even if it is empty there.
  [[nodiscard]] bool needs_tick() const { return last_fence_ == tick_ || sent_bytes_ != 0; }
  [[nodiscard]] std::size_t sent_bytes() const { return sent_bytes_; }
  /// With no `send`, the datagrams are lost. `sizes`, unless it is null, gets what each table took.
  void end_tick(const DatagramEncoder::Send& send, std::vector<TickEncoder::TableSize>* sizes);

 private:
  /// A row is at rest after one or two of these.
  static constexpr Duration review_period = std::chrono::milliseconds{50};

  struct RowState {
    std::uint64_t fence = 0;
    bool is_unconfirmed = false;
    /// Since the last review.
    bool has_moved = false;
    bool must_confirm = false;
    bool is_listed = false;
  };

  struct TableState {
    /// By the client's place.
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
  /// Some may have landed since.
  std::vector<RowRef> unconfirmed_;
};

}  // namespace mayfly::detail
