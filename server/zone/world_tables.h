#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cell_map.h"
#include "join_attempts.h"
#include "mayfly/zone.pb.h"
#include "shared_store/room_claim.h"
#include "shared_store/store_queue.h"
#include "timeline.h"

namespace mayfly::detail {

/// A row of the table of servers.
struct Member {
  /// The numbers are those in the store.
  enum class Phase : std::uint8_t { Starting, Serving, Draining };

  ServerId id = 0;
  std::uint64_t epoch = 0;
  /// Names its subject on the bus.
  std::uint64_t host = 0;
  std::string url{};
  Phase phase = Phase::Starting;
  bool has_bus = false;
  /// The last of the world's losses for which it has recovered its cells.
  std::uint64_t recovered = 0;
  std::uint64_t load = 0;
  /// When it last showed that it ticks, on the store's clock.
  std::uint64_t ticked_at_us = 0;
  bool has_lease = false;
};

/// What a server writes in each heartbeat.
struct Report {
  Member self;
  /// Empty in most heartbeats.
  std::optional<std::string> loads{};
  bool has_ticked = false;
  /// The store's time as of which it may say that another server hangs. 0 if it has not been in touch for long enough.
  std::uint64_t judges_at_us = 0;
  /// The time of tick 0 on this machine's clock.
  std::optional<TimePoint> started_at{};
  /// The number of the last Transfer that it has applied, by sender.
  std::map<ServerId, std::uint64_t> applied_transfers{};
};

/// What a server reads in each heartbeat.
struct WorldState {
  Timeline::Reading clock{};
  /// The store's clock.
  std::uint64_t now_us = 0;
  std::map<ServerId, Member> members{};
  ServerId last_server = 0;
  CellMap map{};
  /// Counts the times that entities may have been left without a server.
  std::uint64_t losses = 0;
  /// Every entity of a dead server has a new owner, or is lost.
  bool is_settled = false;
  /// Transfers to this server that the bus has not brought, with their senders, in order.
  std::vector<std::pair<ServerId, zone::Transfer>> transfers{};
};

/// A server's place in the world.
struct JoinResult {
  ServerId id;
  bool starts_world;
  RoomStart start;
};

/// The store's record of a shared world, as in docs/cells-design.md. Use it within a transaction. Throws StoreError.
class WorldTables {
 public:
  /// A server that has its lease and has not ticked for this long is removed.
  static constexpr Duration hang_limit = std::chrono::seconds{10};

  WorldTables(StoreTables& tables, const StoreQueue& store)
      : tables_(tables), database_(tables.database()), store_(store) {}

  /// Starts the world if no server is running it. Returns nothing while another server is setting it up or has the
  /// store to itself, and until one has shown that it is alive. `settings` are those that all servers must share, one
  /// on each line.
  std::optional<JoinResult> join(const SchemaModel& model, const RoomClaim& claim, const std::string& settings,
                                 JoinAttempts& attempts);
  /// Also removes dead servers and moves cells, if that is due. The caller is not among the members if it was removed.
  WorldState beat(const Report& report, const Clock& clock);

  void add_transfer(ServerId sender, ServerId receiver, const zone::Transfer& transfer);

 private:
  void create();
  JoinResult start_world(RoomStart start, const std::string& settings, std::uint64_t now_us);
  [[nodiscard]] bool has_renewed_lease(JoinAttempts& attempts);
  RoomStart lease_part(const std::string& settings);
  void add_member(ServerId id, std::uint64_t epoch);
  void lock();
  /// Returns when the map was last planned.
  std::uint64_t read(WorldState& state, const Report& report);
  [[nodiscard]] bool has_stranded_transfers();
  [[nodiscard]] bool needs_plan(const WorldState& state, ServerId self, Duration since_plan);
  void plan(const WorldState& state, std::uint64_t now_us);
  void exchange_transfers(WorldState& state, const Report& report, std::uint64_t now_us);

  StoreTables& tables_;
  Database& database_;
  const StoreQueue& store_;
};

}  // namespace mayfly::detail
