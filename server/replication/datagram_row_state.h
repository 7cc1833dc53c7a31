#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "mayfly/core/time.h"
#include "protocol/datagram.h"
#include "protocol/tick_encoder.h"
#include "tick_context.h"

namespace mayfly::detail {

/// What a client's link can do with datagrams in this tick.
enum class LaneStatus : std::uint8_t {
  Closed,
  Open,
  /// The client has asked for whole rows.
  NeedsWholeRows,
  /// Earlier datagrams are still queued. More would only grow the queue, so changes wait.
  Congested,
};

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
  struct RowState {
    /// The tick's low bits. After they wrap, the fence only seems later than it is.
    std::uint32_t fence = 0;
    bool is_unconfirmed = false;
    /// Sent in a datagram since the last review.
    bool has_moved = false;
    bool must_confirm = false;
    bool is_listed = false;
  };

  struct TableState {
    /// Queues a row that fits in a datagram. Returns false if it must go on the stream.
    bool queue(std::uint32_t place, std::uint32_t server_place, std::vector<DatagramRow>& list) {
      RowState& state = states[place];
      if (state.must_confirm) return false;
      state.is_unconfirmed = state.has_moved = true;
      if (!std::exchange(state.is_listed, true)) unconfirmed.push_back(place);
      list.push_back({place, server_place, 0});
      return true;
    }

    /// By the client's row index.
    std::vector<RowState> states;
    /// May include rows that have since been confirmed.
    std::vector<std::uint32_t> unconfirmed;
    /// By the client's row index: a capture has been told that the row is unconfirmed. Empty until a capture runs.
    std::vector<bool> is_recorded;
  };

  /// A tick's datagram rows. One thread uses it for one client after another.
  struct Outbox {
    struct Rows {
      /// Rows that have changed in this tick, and so can be sent as low bits.
      std::vector<DatagramRow> changed;
      std::vector<DatagramRow> whole;
    };
    std::map<std::uint32_t, Rows> tables;
    DatagramEncoder encoder;
  };

  /// Rows that were sent earlier start with the current tick as their fence.
  explicit DatagramRowState(const TickContext& context)
      : context_(context), first_tick_(context.tick), last_fence_(context.tick) {}

  void begin_tick(LaneStatus status, Outbox& outbox) {
    status_ = status;
    outbox_ = &outbox;
    whole_bytes_ = 0;
  }
  [[nodiscard]] LaneStatus status() const { return status_; }

  /// Makes room for `row_count` rows.
  TableState& table(std::uint32_t index, std::size_t row_count);
  [[nodiscard]] std::vector<DatagramRow>& changed_rows(std::uint32_t table) { return outbox_->tables[table].changed; }

  // `own` is a row with the client's row index, and `row` is the same row with the server's.

  /// The row is new to the client.
  void add_row(RowRef own);
  void fence(RowRef own);
  /// Whether try_send() would succeed on a lane that is not congested.
  [[nodiscard]] bool accepts(RowRef own, RowRef row);
  /// Queues the whole row for a datagram, and returns its approximate size. Empty if the row must go on the stream.
  std::optional<std::size_t> try_send(RowRef own, RowRef row);
  [[nodiscard]] bool is_unconfirmed(RowRef own) const;
  /// Marks the row as confirmed, and returns whether it was unconfirmed.
  bool confirm(RowRef own);

  /// Calls `resend(own)` for each unconfirmed row that has stopped changing. If it returns true, the row's next update
  /// goes on the stream.
  template <class Resend>
  void resend_rows_at_rest(Resend resend) {
    if (context_.now < next_review_) return;
    next_review_ = context_.now + review_period;
    for (auto& [index, table] : tables_) {
      std::erase_if(table.unconfirmed, [&, index = index, states = table.states.data()](std::uint32_t place) {
        RowState& state = states[place];
        if (state.is_unconfirmed && (std::exchange(state.has_moved, false) || !resend(RowRef{index, place})))
          return false;
        state.must_confirm = state.is_unconfirmed;
        state.is_listed = false;
        return true;
      });
    }
  }

  template <class Visit>
  void each_unconfirmed(Visit visit) {
    for (auto& [index, table] : tables_) {
      for (const std::uint32_t place : table.unconfirmed) {
        if (table.states[place].is_unconfirmed) visit(RowRef{index, place});
      }
    }
  }

  /// For a capture: the rows that have become unconfirmed since the last call.
  std::vector<RowRef> take_newly_unconfirmed();

  [[nodiscard]] bool has_unconfirmed_rows() const;
  /// An estimate for the rows of try_send().
  [[nodiscard]] std::size_t whole_bytes() const { return whole_bytes_; }

  /// Returns whether this tick must be sent on the stream, even if it is empty there. If `sizes` is not null, it
  /// receives the bytes sent for each table.
  bool end_tick(const DatagramEncoder::Send& send, std::vector<TickEncoder::TableSize>* sizes);

 private:
  /// A row counts as at rest after one or two of these periods without a change.
  static constexpr Duration review_period = std::chrono::milliseconds{50};

  RowState& state_of(RowRef own) { return table(own.table, own.place + 1).states[own.place]; }
  std::size_t send_rows(std::uint32_t table, std::vector<DatagramRow>& rows, bool are_whole);

  const TickContext& context_;
  std::uint64_t first_tick_;
  std::uint64_t last_fence_;
  LaneStatus status_ = LaneStatus::Closed;
  Outbox* outbox_ = nullptr;
  std::size_t whole_bytes_ = 0;
  TimePoint next_review_{};
  /// By table.
  std::map<std::uint32_t, TableState> tables_;
};

}  // namespace mayfly::detail
