#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "change_set.h"
#include "change_set_builder.h"
#include "held_rows.h"
#include "latest_lane.h"
#include "memory_budget.h"
#include "pending_requests.h"
#include "replica.h"
#include "tick_decoder.h"
#include "tick_parser.h"

namespace mayfly::detail {

/// The ticks that have arrived since the client's last frame. Input to the clock estimator.
struct ArrivedTicks {
  /// The first new tick; 0 if there was none.
  std::uint64_t first = 0;
  /// The newest tick so far, including earlier frames.
  std::uint64_t newest = 0;
  bool is_new_connection = false;
  bool is_seek = false;
};

struct ReplicaOptions {
  /// False when ticks come from a capture, in which stale values have already been filtered out.
  bool is_live = false;
  /// If false, only authority, commands and acknowledgements are tracked, and memory use is independent of world size.
  bool keeps_rows = true;
  std::optional<std::size_t> max_list_entries{};
  std::size_t max_world_bytes = MemoryBudget::default_limit;
};

/// A client's copy of the server's world, for one connection. It turns each tick or datagram into a ChangeSet, and has
/// no I/O and no game types. Live clients, replays and the tools that read captures all use it.
///
/// After any error the replica is partly updated, and nothing more may be applied.
class ClientReplica {
 public:
  /// `model` is the server's. Responses are matched against `requests`, which must outlive the replica.
  ClientReplica(std::shared_ptr<const SchemaModel> model, PendingRequests& requests,
                const ReplicaOptions& options = {});

  [[nodiscard]] Replica& rows() { return rows_; }
  [[nodiscard]] HeldRows& held_rows() { return held_rows_; }
  [[nodiscard]] MemoryBudget& budget() { return budget_; }
  /// The last tick received on the reliable stream.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  /// The newest tick from either the stream or a datagram.
  [[nodiscard]] std::uint64_t newest_tick() const { return newest_tick_; }
  [[nodiscard]] bool synchronized() const { return synchronized_; }
  /// The last applied Tick message. A live replica may have freed its contents.
  [[nodiscard]] const wire::Tick& message() const { return parser_.tick(); }
  ArrivedTicks take_arrivals();
  /// As in LatestLane.
  [[nodiscard]] bool take_need_for_whole_rows() { return lane_.take_need_for_whole_rows(); }

  // Each of these calls `handle`, unless it is null, once the replica is up to date.

  /// Drops requests whose deadline is at or before `now_ms`, a time on this client's session clock.
  Result<> apply(std::string_view tick, const ChangeHandler& handle, std::uint64_t now_ms = 0);
  Result<> apply_datagram(std::string_view datagram, const ChangeHandler& handle);
  /// Makes this replica equal to `goal`, as of `tick`. Produces two ChangeSets: the removals, then everything else.
  Result<> seek(ClientReplica& goal, std::uint64_t tick, const ChangeHandler& handle);

  /// Fills an empty replica from the result of encode_world().
  Result<> load(std::string_view world, bool synchronized);

  /// Encodes the current ChangeSet as a Tick, for a capture. Call it from the handler.
  [[nodiscard]] std::string encode_changes();

 private:
  void begin(std::uint64_t tick, bool from_datagram);
  [[nodiscard]] bool decode(const wire::Tick& tick);
  [[nodiscard]] bool add_placeholder_row(const wire::AuthorityChange& change);
  [[nodiscard]] bool decode_messages(const wire::Tick& tick);
  Result<> finish(bool is_valid, const ChangeHandler& handle);
  void shrink();

  ReplicaOptions options_;
  PendingRequests& requests_;
  Replica rows_;
  MemoryBudget budget_{rows_};
  HeldRows held_rows_{rows_};
  ChangeSetBuilder builder_{rows_};
  TickParser parser_{rows_.model(), requests_, budget_, options_.max_list_entries};
  TickDecoder decoder_{builder_, held_rows_, budget_};
  LatestLane lane_{builder_, held_rows_};

  std::uint64_t tick_ = 0;
  std::uint64_t newest_tick_ = 0;
  bool synchronized_ = false;
  ArrivedTicks arrivals_{.is_new_connection = true};
  /// The raw bytes of the tick being applied. Unset if part of the tick was dropped.
  std::optional<std::string_view> unedited_;
};

/// Encodes a Tick that adds every entity and row of the replica, keeping their places.
std::string encode_world(Replica& replica);

}  // namespace mayfly::detail
