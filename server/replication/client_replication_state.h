#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "base/flat_map.h"
#include "datagram_row_state.h"
#include "interest/interest_filter.h"
#include "protocol/tick_encoder.h"
#include "row_index_map.h"
#include "tick_context.h"

namespace mayfly::detail {

/// What one client has been sent, and what it is still owed.
///
/// Additions and updates can wait, and then cost no more however much happens meanwhile. Removals never wait: there
/// are no more of them than the client has rows, and it lets the server reuse a slot or a place at once.
class ClientReplicationState {
 public:
  /// How much of what is owed may be sent.
  struct Quota {
    std::int64_t bytes;
    std::size_t entities;
    /// Most important first, and not oldest first.
    bool by_priority;
  };

  struct BacklogResult {
    /// An estimate, without headers.
    std::size_t bytes = 0;
    /// The quota has left nothing out.
    bool is_complete = false;
  };

  ClientReplicationState(const TickContext& context, const InterestFilter& filter, bool mirrors_server)
      : context_(context), replica_(context.journal.replica()), filter_(filter), mirrors_server_(mirrors_server) {}

  /// For a client that has had everything until this tick.
  void assume_whole_world();
  [[nodiscard]] bool mirrors_server() const { return mirrors_server_; }
  void stop_mirroring();

  [[nodiscard]] bool knows(std::uint32_t slot) const { return entries_.contains(slot); }
  [[nodiscard]] InterestFilter::MarginMask margins_of(std::uint32_t slot) const {
    return knows(slot) ? entries_.at(slot).margins : 0;
  }
  [[nodiscard]] std::size_t known_count() const { return entries_.size(); }
  void list_known(std::vector<std::uint32_t>& slots) const;
  /// What has been sent, as if it all entered now.
  [[nodiscard]] TickEncoder::ViewChanges contents() const;
  [[nodiscard]] bool has_no_backlog() const { return backlog_.empty() && (!lane_ || !lane_->has_unconfirmed_rows()); }
  /// Null until the client has had datagrams.
  [[nodiscard]] DatagramRowState* lane() { return lane_ ? &*lane_ : nullptr; }
  /// Entities that come into view are counted until they have been sent, from when this is switched on until it is off.
  void count_arrivals(bool counting) { counting_ = counting; }
  [[nodiscard]] std::size_t counted_arrivals() const { return counted_arrivals_; }

  // A tick calls these in this order.

  void begin_tick(bool has_datagrams);
  /// Brings an entity into view or out of it, as the client's sight says.
  void consider(std::uint32_t slot, TickEncoder& encoder);
  /// Sends the changes to known rows, or notes them as owed. With `defer`, only those of held rows are sent.
  void take_changes(bool defer, TickEncoder& encoder);
  /// Sends all that is owed of a known entity, on the stream, and keeps later datagrams from overtaking that.
  void settle(std::uint32_t slot, TickEncoder& encoder);
  /// The same for all that the client has out of date, and all that it lacks and was touched after `since`.
  void settle_all(Journal::Stamp since, TickEncoder& encoder);
  BacklogResult send_backlog(Quota quota, TickEncoder& encoder);
  /// Removes what this tick removed from the world, after its last values.
  void end_tick(TickEncoder& encoder);

 private:
  /// An entity that the client should see.
  struct Entry {
    /// Names its place in the backlog; 0 if it has none.
    std::uint64_t ticket = 0;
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
    /// The last round of ranking that it took part in.
    std::uint64_t round;
  };

  struct SendResult {
    std::size_t size = 0;
    /// Nothing waits for a rate cap.
    bool complete = true;
  };

  RowIndexMap& row_map(std::uint32_t table) { return row_maps_.try_emplace(table, mirrors_server_).first->second; }
  void consider_row(RowRef row, Entry& entry, const InterestFilter::Match& match, TickEncoder& encoder);
  void configure(RowRef row, std::uint32_t own_place, Duration period);
  void drop(std::uint32_t slot, bool departed, TickEncoder& encoder);
  void take_changes(std::uint32_t table, RowIndexMap& row_map, bool defer, std::vector<BlockRow>& chain);
  void take_latest_changes(std::uint32_t table, RowIndexMap& row_map, bool defer, std::vector<BlockRow>& chain);
  template <class Take>
  void each_change(std::uint32_t table, RowIndexMap& row_map, Take take);
  [[nodiscard]] bool is_on_lane(std::uint32_t table) const { return lane_ && replica_.table(table).type().is_latest; }
  void resend_unconfirmed(bool all);
  void rank_backlog();
  void miss(RowRef row, SentRow& sent_row, std::uint32_t change);
  void add_to_backlog(std::uint32_t slot, Entry& entry);
  [[nodiscard]] Entry* entry_of(const BacklogItem& item);
  SendResult send(std::uint32_t slot, Entry& entry, bool is_urgent, TickEncoder& encoder);
  std::size_t send_additions(std::uint32_t slot, Entry& entry, TickEncoder& encoder);
  std::size_t send_update(RowRef row, RowIndexMap& row_map, std::uint32_t own_place, bool is_urgent,
                          TickEncoder& encoder);

  const TickContext& context_;
  Replica& replica_;
  const InterestFilter& filter_;
  bool mirrors_server_;
  FlatMap<std::uint32_t, Entry> entries_;
  /// By table, for those in use.
  std::map<std::uint32_t, RowIndexMap> row_maps_;
  std::optional<DatagramRowState> lane_;
  std::deque<BacklogItem> backlog_;
  std::uint64_t round_ = 0;
  std::uint64_t last_ticket_ = 0;
  bool counting_ = false;
  std::size_t counted_arrivals_ = 0;
  std::vector<std::uint32_t> deleted_slots_;
  std::vector<RowRef> removed_rows_;
  std::vector<RowIndexMap*> shrunk_row_maps_;
};

}  // namespace mayfly::detail
