#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client_replication_state.h"
#include "interest/interest_filter.h"
#include "tick_context.h"

namespace mayfly::detail {

/// Decides which state one client is sent: what enters and leaves its view, and how much is sent in each tick.
///
/// A client that sees everything and keeps up needs no per-client state. It is sent one buffer that all such clients
/// share.
class View {
 public:
  View(const TickContext& context, const RoomPeer& client)
      : context_(context), filter_(context.journal, context.access_control, context.locator, client) {}

  [[nodiscard]] const InterestFilter& filter() const { return filter_; }
  void set_interest(PeerInterest interest);
  /// Counts the calls of set_interest().
  [[nodiscard]] std::uint32_t interest_version() const { return interest_version_; }
  /// Call when the client's attributes have changed.
  void request_rescan() { needs_rescan_ = true; }
  /// Re-evaluates an entity that the client writes or wrote, which may be outside its shapes.
  void reconsider(std::uint32_t slot) { candidates_.push_back(slot); }
  /// In bytes per tick. 0 means unlimited.
  void set_budget(std::size_t budget) { budget_ = static_cast<std::int64_t>(std::min(budget, max_paced_bytes * 1024)); }

  /// Whether the client needs a share of the catch-up rate.
  [[nodiscard]] bool is_catching_up() const { return is_catching_up_ || needs_rescan_; }
  [[nodiscard]] bool is_synchronized() const { return is_synchronized_; }
  /// Whether any additions or updates have been deferred.
  [[nodiscard]] bool is_owed() const { return replication_ && !replication_->has_no_backlog(); }
  [[nodiscard]] bool has_outdated_rows() const { return replication_ && replication_->has_outdated_rows(); }
  /// Everything that the client has. Call between ticks. Empty if the client has the whole world.
  [[nodiscard]] std::optional<TickEncoder::ViewChanges> contents() const {
    return replication_ ? std::optional(replication_->contents()) : std::nullopt;
  }
  /// About how many entities contents() has.
  [[nodiscard]] std::size_t listed_count() const { return replication_ ? replication_->known_count() : 0; }
  [[nodiscard]] bool knows(std::uint32_t slot) const { return !replication_ || replication_->knows(slot); }
  /// Whether the client should see the entity or, if `component` is not 0, that component of it.
  [[nodiscard]] bool shows(std::uint32_t slot, std::uint32_t component) const;

  // As in ClientReplicationState.
  [[nodiscard]] std::uint32_t longest_interval() const { return replication_ ? replication_->longest_interval() : 1; }
  [[nodiscard]] std::span<const SentUpdate> sent_updates(RowRef row) {
    return replication_ ? replication_->sent_updates(row) : std::span<const SentUpdate>();
  }

  /// Returns false if the client gets the shared buffer in this tick, in which case the functions below are not needed.
  /// A client that `is_behind` on reading is sent only what cannot be deferred.
  [[nodiscard]] bool begin_tick(bool is_behind, LaneStatus lane, DatagramRowState::Outbox& outbox,
                                TickEncoder& encoder);
  // These fetch into the cache what begin_tick() will read. The second reads what the first has fetched.
  void prefetch_lists() const {
    if (!replication_) return;
    filter_.prefetch_lists();
    replication_->prefetch_lists();
    prefetch(candidates_.data());
  }
  void prefetch_rows() const {
    if (!replication_) return;
    filter_.prefetch_anchors();
    replication_->prefetch_rows(context_.changes);
  }
  /// Null if the client has never had datagrams.
  [[nodiscard]] DatagramRowState* lane() { return replication_ ? replication_->lane() : nullptr; }
  /// Whether the client may be sent messages about this component. If so, also sends the entity's backlog.
  [[nodiscard]] bool reveal(std::uint32_t slot, std::uint32_t component, TickEncoder& encoder);
  void flush_changes(const HandlerChanges& changes, TickEncoder& encoder) {
    replication_->flush_changes(changes, encoder);
  }
  /// `state` and `sizes` are as for TickEncoder::finish().
  void end_tick(TickEncoder& encoder, ByteWriter& state, std::vector<TickEncoder::TableSize>* sizes);

 private:
  /// The most that a client is sent in a tick while it catches up.
  static constexpr std::size_t max_paced_bytes = std::size_t{2} << 20U;

  [[nodiscard]] bool could_share() const;
  void find_candidates();
  void consider_candidates(TickEncoder& encoder);
  void start_rescan();
  void sweep(TickEncoder& encoder);
  [[nodiscard]] std::uint32_t next_to_sweep() const;

  const TickContext& context_;
  InterestFilter filter_;
  std::optional<ClientReplicationState> replication_;
  std::vector<std::uint32_t> candidates_;

  std::uint32_t interest_version_ = 0;
  bool needs_rescan_ = true;
  bool is_catching_up_ = false;
  bool is_behind_ = false;
  bool is_synchronized_ = false;
  /// The client is joining, and its view depends on an entity that is still being loaded.
  bool awaits_load_ = false;
  /// Building per-client state takes time in proportion to the world, so keep it for a while after the client catches
  /// up.
  TimePoint unshared_until_{};

  /// A scan of the whole world is spread over several ticks. The cursor wraps around, so a restart keeps its progress.
  std::uint32_t sweep_cursor_ = 0;
  std::uint32_t sweep_size_ = 0;
  std::uint32_t sweep_left_ = 0;
  /// If set, the sweep visits only these slots, in ascending order, and skips the others at no cost.
  std::optional<std::vector<std::uint32_t>> nearby_;
  /// Not reset by a rescan, or a client whose queries keep changing would never be synchronized.
  std::uint32_t first_sweep_left_ = ~0U;

  std::int64_t budget_ = 0;
  bool had_budget_ = false;
  /// Negative after an entity overran the budget. Later ticks repay the excess.
  std::int64_t budget_left_ = 0;
};

}  // namespace mayfly::detail
