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

/// Decides the state in one client's ticks: what comes into view and leaves it, and how much is sent now.
///
/// A client that sees everything and keeps up needs no ledger, and is sent the buffer that all such clients share.
class View {
 public:
  View(const TickContext& context, const RoomPeer& client)
      : context_(context), filter_(context.journal, context.access_control, context.locator, client) {}

  [[nodiscard]] const InterestFilter& filter() const { return filter_; }
  void set_interest(PeerInterest interest);
  /// Call it when the client's attributes have changed.
  void request_rescan() { needs_rescan_ = true; }
  /// For an entity that the client writes or wrote, which may be outside its shapes.
  void reconsider(std::uint32_t slot) { candidates_.push_back(slot); }
  /// In bytes; 0 is none.
  void set_budget(std::size_t budget) { budget_ = static_cast<std::int64_t>(std::min(budget, max_paced_bytes * 1024)); }

  /// Whether it wants a share of the pace.
  [[nodiscard]] bool is_catching_up() const { return is_catching_up_ || needs_rescan_; }
  [[nodiscard]] bool is_synchronized() const { return is_synchronized_; }
  /// Whether additions or updates have been put off.
  [[nodiscard]] bool is_owed() const { return replication_ && !replication_->has_no_backlog(); }
  /// All that the client has, between ticks; none if that is the whole world.
  [[nodiscard]] std::optional<TickEncoder::ViewChanges> contents() const {
    return replication_ ? std::optional(replication_->contents()) : std::nullopt;
  }
  /// About how many entities contents() has.
  [[nodiscard]] std::size_t listed_count() const { return replication_ ? replication_->known_count() : 0; }
  /// Whether the client should see an entity or, if `component` is not 0, that part of it.
  [[nodiscard]] bool shows(std::uint32_t slot, std::uint32_t component) const;

  /// Returns false if the client gets the shared buffer in this tick; then nothing below is needed. A client that
  /// `is_behind` on reading is sent only what cannot wait.
  [[nodiscard]] bool begin_tick(bool is_behind, bool has_datagrams, TickEncoder& encoder);
  /// Null if the client has never had datagrams.
  [[nodiscard]] DatagramRowState* lane() { return replication_ ? replication_->lane() : nullptr; }
  /// Whether the client may hear of this component. If so, its entity is brought up to date.
  [[nodiscard]] bool reveal(std::uint32_t slot, std::uint32_t component, TickEncoder& encoder);
  /// Sends whatever a handler may have changed after `since`.
  void settle_all(Journal::Stamp since, TickEncoder& encoder) { replication_->settle_all(since, encoder); }
  /// The last two are as for TickEncoder::finish().
  void end_tick(TickEncoder& encoder, std::string& state, std::vector<TickEncoder::TableSize>* sizes);

 private:
  /// The most that a client is sent in a tick while it catches up.
  static constexpr std::size_t max_paced_bytes = std::size_t{2} << 20U;

  [[nodiscard]] bool could_share() const;
  void find_candidates();
  void start_rescan();
  void sweep(TickEncoder& encoder);
  [[nodiscard]] std::uint32_t next_to_sweep() const;

  const TickContext& context_;
  InterestFilter filter_;
  std::optional<ClientReplicationState> replication_;
  std::vector<std::uint32_t> candidates_;

  bool needs_rescan_ = true;
  bool is_catching_up_ = false;
  bool is_behind_ = false;
  bool is_synchronized_ = false;
  /// It is joining, and what it is to see depends on an entity that is being loaded.
  bool awaits_load_ = false;
  /// Making a ledger costs the whole world, so a client that has fallen behind keeps its own for a while.
  TimePoint unshared_until_{};

  /// Looking at a whole large world is spread over ticks. It goes round, so starting again loses no ground.
  std::uint32_t sweep_cursor_ = 0;
  std::uint32_t sweep_size_ = 0;
  std::uint32_t sweep_left_ = 0;
  /// If it is set, the sweep passes all other slots for free. They ascend.
  std::optional<std::vector<std::uint32_t>> nearby_;
  /// This one does not start again, or a client whose queries keep changing would never be synchronized.
  std::uint32_t first_sweep_left_ = ~0U;

  std::int64_t budget_ = 0;
  /// Below 0 after an entity that did not fit, which later ticks make up for.
  std::int64_t budget_left_ = 0;
};

}  // namespace mayfly::detail
