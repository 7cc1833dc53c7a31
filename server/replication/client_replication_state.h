#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "datagram_row_state.h"
#include "interest/interest_filter.h"
#include "protocol/tick_encoder.h"
#include "row_index_map.h"
#include "slot_map.h"
#include "tick_context.h"

namespace mayfly::detail {

/// What one client has been sent, and the backlog of what it still needs.
///
/// Additions and updates can be deferred, and their cost does not grow however much changes meanwhile. Removals are
/// never deferred: they are bounded by the client's row count, and the server can then reuse a slot or row index at
/// once.
class ClientReplicationState {
 public:
  /// Limits how much of the backlog is sent in one tick.
  struct Quota {
    std::int64_t bytes;
    std::size_t entities;
    /// Send by priority instead of oldest first.
    bool by_priority;
  };

  struct BacklogResult {
    /// An estimate, without headers.
    std::size_t bytes = 0;
    /// The quota was enough for the whole backlog.
    bool is_complete = false;
  };

  ClientReplicationState(const TickContext& context, const InterestFilter& filter)
      : context_(context), replica_(context.journal.replica()), filter_(filter) {
    if (!filter.is_filtered()) entries_.reserve_array(replica_.slot_count());
  }

  /// Initialises the state for a client that has received the whole world up to this tick.
  void assume_whole_world();
  /// Whether each of the client's rows is at its place in PublicRows.
  [[nodiscard]] bool uses_public_places() const;
  /// For a client that has become filtered.
  void use_client_places();

  [[nodiscard]] bool knows(std::uint32_t slot) const { return entries_.find(slot) != nullptr; }
  [[nodiscard]] InterestFilter::MarginMask margins_of(std::uint32_t slot) const {
    const Entry* entry = entries_.find(context_.hierarchy().root_of(slot, Inherited::Interest));
    return entry != nullptr ? entry->margins : 0;
  }
  [[nodiscard]] std::size_t known_count() const { return entries_.size(); }
  void list_known(std::vector<std::uint32_t>& slots) const;
  /// Everything that the client has been sent, listed as if it had all just entered view.
  [[nodiscard]] TickEncoder::ViewChanges contents() const;
  /// Whether the client lacks a change to any row that it has.
  [[nodiscard]] bool has_outdated_rows() const;
  [[nodiscard]] bool has_no_backlog() const {
    return backlog_.empty() && (!datagram_rows_ || !datagram_rows_->has_unconfirmed_rows());
  }
  /// Null until the client has had datagrams.
  [[nodiscard]] DatagramRowState* lane() { return datagram_rows_ ? &*datagram_rows_ : nullptr; }
  /// While this is on, each entity that enters view is counted in counted_arrivals() until it has been sent.
  void count_arrivals(bool counting) { counting_ = counting; }
  [[nodiscard]] std::size_t counted_arrivals() const { return counted_arrivals_; }

  /// The recent updates of a row, oldest first. Empty unless some have been merged.
  [[nodiscard]] std::span<const SentUpdate> sent_updates(RowRef row);
  /// Of any row, ever.
  [[nodiscard]] std::uint32_t longest_interval() const { return longest_interval_; }
  /// Tells the client that its rows no longer wait for a budget.
  void forget_budget(TickEncoder& encoder);

  void prefetch_lists() const {
    prefetch(row_maps_.data(), std::span(row_maps_).size_bytes());
    prefetch(row_map_indices_.data());
  }
  void prefetch_rows(const TickChanges& changes) const;

  // Each tick calls these in order.

  void begin_tick(LaneStatus lane, DatagramRowState::Outbox& outbox, bool has_budget);
  /// Adds an entity and its family to the view or removes them, as the interest filter decides.
  void consider(std::uint32_t slot, TickEncoder& encoder);
  /// Sends this tick's changes to the client's rows, or adds them to the backlog. With `defer`, only the rows that the
  /// client writes are sent.
  void take_changes(bool defer, TickEncoder& encoder);
  /// Sends the backlog of each entity whose parent has changed in this tick, and of its new parent.
  void flush_new_links(TickEncoder& encoder);
  /// Sends a known entity's whole backlog on the stream, and stops later datagrams from overtaking it.
  void flush_entity(std::uint32_t slot, TickEncoder& encoder);
  /// Sends on the stream whatever the client lacks of a command handler's changes.
  void flush_changes(const HandlerChanges& changes, TickEncoder& encoder);
  BacklogResult send_backlog(Quota quota, TickEncoder& encoder);
  /// Sends this tick's removals, each after the row's final value.
  void end_tick(TickEncoder& encoder);

 private:
  /// An entity that the client should see.
  struct Entry {
    /// Identifies the entity's current BacklogItem, or 0 if it has none. Items with another ticket are stale.
    std::uint64_t ticket = 0;
    /// Who has touched the entity since it was last sent.
    Authors authors = 0;
    float weight = 1;
    InterestFilter::MarginMask margins = 0;
    bool sent = false;
    bool lacks_rows = false;
    bool counted = false;
  };

  struct BacklogItem {
    std::uint32_t slot;
    std::uint64_t ticket;
    double priority;
    /// The last ranking round that included this item.
    std::uint64_t round;
  };

  struct SendResult {
    std::size_t size = 0;
    /// False if a rate cap held back a row.
    bool complete = true;
  };

  [[nodiscard]] RowIndexMap* find_row_map(std::uint32_t table) {
    return table < row_map_indices_.size() && row_map_indices_[table] != 0 ? &row_maps_[row_map_indices_[table] - 1]
                                                                           : nullptr;
  }
  /// Invalidates references to the other maps if it creates one.
  RowIndexMap& row_map(std::uint32_t table) {
    RowIndexMap* found = find_row_map(table);
    return found != nullptr ? *found : add_row_map(table);
  }
  RowIndexMap& add_row_map(std::uint32_t table);

  void consider_member(std::uint32_t slot, InterestFilter::MarginMask margins, TickEncoder& encoder);
  void consider_row(RowRef row, Entry& entry, const InterestFilter::Match& match, TickEncoder& encoder);
  void configure(RowRef row, std::uint32_t client_place, Duration period);
  void tell_interval(RowIndexMap& row_map, std::uint32_t client_place, TickEncoder& encoder, bool is_new = false);
  /// Call it before sending a deferred update. Returns the longest step that the client has been told of, or 0.
  float time_update(RowIndexMap& row_map, std::uint32_t client_place, TickEncoder& encoder);
  void note_sent(RowIndexMap::Deferral& deferral, const SentUpdate& update) const;
  void drop(std::uint32_t slot, bool departed, TickEncoder& encoder);
  void take_reliable_changes(RowIndexMap& row_map, bool defer, TickEncoder& encoder);
  void take_latest_changes(RowIndexMap& row_map, bool defer, BulkVector<BlockRow>& chain, TickEncoder& encoder);
  void take_latest_change(RowIndexMap& row_map, BlockRow row, bool defer, BulkVector<BlockRow>& chain,
                          TickEncoder& encoder);
  /// Visits the client's rows that have changed, with one function for those that are is_plain(). Returns true if that
  /// was in order of the client's index.
  template <class TakePlain, class TakeOther>
  bool each_change(RowIndexMap& row_map, TakePlain take_plain, TakeOther take_other);
  [[nodiscard]] bool uses_datagrams(std::uint32_t table) const {
    return datagram_rows_ && replica_.table(table).type().is_latest;
  }
  void resend_rows_at_rest();
  /// Logs the rows that have become outdated or unconfirmed in this tick, and still are.
  void log_row_states(TickEncoder::ViewChanges& log);
  void rank_backlog();
  void miss(RowIndexMap& row_map, BlockRow row);
  /// Call it when the client is sent the row's current value.
  void catch_up(RowIndexMap& row_map, std::uint32_t client_place, TickEncoder& encoder);
  /// Whether an update that is not urgent has to wait for its rate cap, or for the datagrams to drain.
  [[nodiscard]] bool must_wait(RowRef row, RowIndexMap& row_map, std::uint32_t client_place);
  void add_to_backlog(std::uint32_t slot, Entry& entry);
  [[nodiscard]] Entry* entry_of(const BacklogItem& item);
  SendResult send(std::uint32_t slot, Entry& entry, bool is_urgent, TickEncoder& encoder);
  /// An entity that is new to the client brings the rest of its family.
  std::size_t send_additions(std::uint32_t slot, Entry& entry, TickEncoder& encoder);
  std::size_t send_own_additions(std::uint32_t slot, Entry& entry, TickEncoder& encoder);
  std::size_t send_update(RowRef row, RowIndexMap& row_map, std::uint32_t client_place, bool is_urgent,
                          TickEncoder& encoder);

  const TickContext& context_;
  Replica& replica_;
  const InterestFilter& filter_;
  bool uses_public_places_ = true;
  /// The backlog was empty when this tick began.
  bool was_up_to_date_ = true;
  bool has_budget_ = false;
  std::uint8_t longest_interval_ = 1;
  SlotMap<Entry> entries_;
  /// The roots of the families that have been considered in this tick.
  std::unordered_set<std::uint32_t> considered_roots_;
  std::vector<std::uint32_t> family_;
  /// Only the tables in use have one.
  std::vector<RowIndexMap> row_maps_;
  /// By table: 1 more than its index in `row_maps_`, or 0.
  std::vector<std::uint32_t> row_map_indices_;
  std::optional<DatagramRowState> datagram_rows_;
  std::deque<BacklogItem> backlog_;
  std::uint64_t round_ = 0;
  std::uint64_t last_ticket_ = 0;
  bool counting_ = false;
  std::size_t counted_arrivals_ = 0;
  std::vector<std::uint32_t> deleted_slots_;
  std::vector<RowRef> removed_rows_;
  bool has_released_rows_ = false;
  /// The rows that have become outdated in this tick, by the client's index.
  std::vector<RowRef> newly_outdated_;
};

}  // namespace mayfly::detail
