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

/// What has come from the server since a client's last frame, for its clock.
struct Arrivals {
  /// The first new tick; 0 if there was none.
  std::uint64_t first = 0;
  /// The latest of all so far.
  std::uint64_t newest = 0;
  bool is_new_connection = false;
  bool is_seek = false;
};

struct ReplicaOptions {
  /// Ticks come from a server and not from a capture, in which datagrams are already sorted out.
  bool is_live = false;
  /// Without rows it follows only authority, commands and acknowledgements, in memory that the world does not affect.
  bool keeps_rows = true;
  std::optional<std::size_t> max_list_entries{};
  std::size_t max_world_bytes = MemoryBudget::default_limit;
};

/// A client's copy of the server's world, for one connection. It turns each tick or datagram into a ChangeSet, and has
/// no I/O and no game types. Live clients, replays and the tools that read captures all use it.
///
/// After any error the replica is half updated, and nothing more may be applied.
class ClientReplica {
 public:
  /// `model` is the server's. Responses are matched against `requests`, which must outlive the replica.
  ClientReplica(std::shared_ptr<const SchemaModel> model, PendingRequests& requests,
                const ReplicaOptions& options = {});

  [[nodiscard]] Replica& rows() { return rows_; }
  [[nodiscard]] HeldRows& held_rows() { return held_rows_; }
  [[nodiscard]] MemoryBudget& budget() { return budget_; }
  /// The last tick of the stream.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  /// Of the stream or of a datagram.
  [[nodiscard]] std::uint64_t newest_tick() const { return newest_tick_; }
  [[nodiscard]] bool synchronized() const { return synchronized_; }
  /// The last tick that was applied, as it was parsed. A live replica may have freed it.
  [[nodiscard]] const wire::Tick& message() const { return parser_.tick(); }
  Arrivals take_arrivals();

  // Each of these calls `handle`, unless it is null, once the replica is up to date.

  /// It drops the requests whose deadline is not after `now_ms`, which is on this client's session clock.
  Result<> apply(std::string_view tick, const ChangeHandler& handle, std::uint64_t now_ms = 0);
  Result<> apply_datagram(std::string_view datagram, const ChangeHandler& handle);
  /// Becomes the same as `goal`, as of `tick`. It gives two ChangeSets: the removals, and then all else.
  Result<> seek(ClientReplica& goal, std::uint64_t tick, const ChangeHandler& handle);

  /// Fills an empty replica from the result of encode_world().
  Result<> load(std::string_view world, bool synchronized);

  /// A Tick that has the effect of the ChangeSet which is being handled, for a capture. Call it from the handler.
  [[nodiscard]] std::string encode_changes();

 private:
  void begin(std::uint64_t tick, bool from_datagram);
  [[nodiscard]] bool decode(const wire::Tick& tick);
  [[nodiscard]] bool add_placeholder_row(const wire::AuthorityChange& change);
  [[nodiscard]] bool decode_messages(const wire::Tick& tick);
  Result<> finish(bool is_sound, const ChangeHandler& handle);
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
  Arrivals arrivals_{.is_new_connection = true};
  /// The bytes that are being applied, unless a part of them has been dropped.
  std::optional<std::string_view> unedited_;
};

/// A Tick that adds all of a replica, at its places.
std::string encode_world(Replica& replica);

}  // namespace mayfly::detail
