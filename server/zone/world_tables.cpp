#include "world_tables.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <sstream>

#include "shared_store/lease_table.h"

namespace mayfly::detail {
namespace {

using std::chrono::microseconds;

constexpr std::array creation{
    "CREATE TABLE IF NOT EXISTS world (settings bytea, started_us bigint, is_set_up bigint, last_server bigint, "
    "losses bigint, cells bytea, planned_us bigint)",
    "CREATE TABLE IF NOT EXISTS world_servers (id bigint PRIMARY KEY, epoch bigint, host bigint, url bytea, "
    "phase bigint, has_bus bigint, recovered bigint, weight bigint, ticked_us bigint, loads bytea)",
    "CREATE TABLE IF NOT EXISTS world_transfers (receiver bigint, sender bigint, number bigint, made_us bigint, "
    "message bytea, PRIMARY KEY (receiver, sender, number))",
    "CREATE TABLE IF NOT EXISTS world_scenery (id bigint PRIMARY KEY, stored_id bigint, name bigint, holder bigint, "
    "value bytea)"};

/// Moving cells costs handovers, so an uneven load is looked at only this often.
constexpr Duration balancing_period = std::chrono::seconds{10};
/// The bus has usually brought a Transfer long before this.
constexpr microseconds transfer_patience = std::chrono::milliseconds{500};

/// More than two machines' clocks drift apart, even while the store is down for an hour.
constexpr Duration clock_tolerance = std::chrono::milliseconds{500};

std::string lease_name(std::uint64_t epoch) { return std::string(zone_lease_prefix) + std::to_string(epoch); }

/// Those that serve, or if all are draining, those.
std::vector<ServerId> owners_among(const std::map<ServerId, Member>& members) {
  std::vector<ServerId> owners;
  for (const Member::Phase phase : {Member::Phase::Serving, Member::Phase::Draining}) {
    for (const auto& [id, member] : members) {
      if (member.has_lease && member.phase == phase) owners.push_back(id);
    }
    if (!owners.empty()) break;
  }
  return owners;
}

bool is_recovering(const WorldState& state) {
  // While all servers are starting there is no map, and none of them can claim what the last owner has left.
  if (state.map.servers().empty()) return true;
  return std::ranges::any_of(std::views::values(state.members), [&state](const Member& member) {
    return !member.has_lease || (member.phase != Member::Phase::Starting && member.recovered < state.losses);
  });
}

std::string first_difference(const std::string& ours, const std::string& theirs) {
  std::istringstream our_lines(ours);
  std::istringstream their_lines(theirs);
  std::string our_line;
  std::string their_line;
  while (std::getline(our_lines, our_line) && std::getline(their_lines, their_line) && our_line == their_line) {
  }
  return "this server has " + our_line + ", and the world's others have " + their_line +
         "; to change it, stop them all first";
}

}  // namespace

void WorldTables::lock() { tables_.lock(StoreTables::Lock::RoomName, hash_of("")); }

void WorldTables::create() {
  for (const char* statement : creation) database_.run(statement);
}

std::optional<JoinResult> WorldTables::join(const SchemaModel& model, const RoomClaim& claim,
                                            const std::string& settings, JoinAttempts& attempts) {
  lock();
  create();
  const std::uint64_t now_us = store_.read_clock(tables_);
  WorldState state;
  read(state, {});
  if (std::ranges::none_of(std::views::values(state.members), &Member::has_lease)) {
    RoomStart start = claim_room(tables_, store_.registry(), model, store_.options().data_version, claim);
    return start.lease ? std::optional(start_world(std::move(start), settings, now_us)) : std::nullopt;
  }
  if (!has_renewed_lease(attempts) || database_.number("SELECT is_set_up FROM world") == 0) return std::nullopt;
  RoomStart start = lease_part(settings);
  add_member(state.last_server + 1, start.lease->epoch());
  return JoinResult{state.last_server + 1, /*starts_world=*/false, std::move(start)};
}

// Servers that have all died keep their leases until a live host ends them.
bool WorldTables::has_renewed_lease(JoinAttempts& attempts) {
  Database::Rows row =
      database_.query("SELECT CAST(max(expires) AS text) FROM hosts WHERE id IN (SELECT host FROM world_servers)");
  const std::string expiry(row.next() ? row.bytes(0) : "");
  const std::string before = std::exchange(attempts.last_expiry, expiry);
  return !before.empty() && before != expiry;
}

JoinResult WorldTables::start_world(RoomStart start, const std::string& settings, std::uint64_t now_us) {
  constexpr ServerId first = 1;
  const std::uint64_t epoch = start.lease->epoch();
  database_.run("UPDATE leases SET room = ? WHERE epoch = ?", Database::Text{lease_name(epoch)}, epoch);
  for (const char* statement :
       {"DELETE FROM world", "DELETE FROM world_servers", "DELETE FROM world_transfers", "DELETE FROM world_scenery"})
    database_.run(statement);
  database_.run("INSERT INTO world VALUES (?1, ?2, 0, 0, 0, ?3, ?2)", settings, now_us,
                CellMap::plan({&first, 1}, {}, {}).encode());
  add_member(first, epoch);
  return {first, /*starts_world=*/true, std::move(start)};
}

RoomStart WorldTables::lease_part(const std::string& settings) {
  if (Database::Rows row = database_.query("SELECT settings FROM world"); row.next() && row.bytes(0) != settings)
    throw StoreError(ErrorCode::SchemaMismatch, first_difference(settings, std::string(row.bytes(0))));
  RoomStart start{.lease = store_.registry().add()};
  database_.run("INSERT INTO leases (epoch, room, host) VALUES (?, ?, ?)", start.lease->epoch(),
                Database::Text{lease_name(start.lease->epoch())}, store_.registry().host());
  for (auto rows = database_.query("SELECT local_id, id, local_name FROM entities WHERE room = ? AND local_id <> 0 "
                                   "UNION SELECT id, stored_id, name FROM world_scenery WHERE name <> 0",
                                   Database::Text{""});
       rows.next();)
    start.local_entities[rows.number(0)] = {rows.number(1), rows.number(2)};
  start.ids = LeaseTable(tables_, store_.registry()).take_ids(id_block_size);
  return start;
}

void WorldTables::add_member(ServerId id, std::uint64_t epoch) {
  database_.run("UPDATE world SET last_server = ?", id);
  database_.run("INSERT INTO world_servers SELECT ?, ?, ?, NULL, 0, 0, losses, 0, 0, NULL FROM world", id, epoch,
                store_.registry().host());
}

WorldState WorldTables::beat(const Report& report, const Clock& clock) {
  WorldState state;
  // The first statement also waits for the transaction to begin.
  const std::uint64_t started_us = database_.number("SELECT started_us FROM world");
  state.clock.asked_at = clock.now();
  const std::uint64_t now_us = state.now_us = store_.read_clock(tables_);
  state.clock.answered_at = clock.now();
  state.clock.age = microseconds{static_cast<std::int64_t>(now_us - started_us)};

  const Member& self = report.self;
  const auto must_plan = [&] {
    const microseconds since_plan{static_cast<std::int64_t>(now_us - read(state, report))};
    if (!state.members.contains(self.id) || state.members.at(self.id).epoch != self.epoch) state.members.clear();
    return !state.members.empty() && needs_plan(state, self.id, since_plan);
  };
  if (must_plan()) {
    lock();
    if (must_plan()) plan(state, now_us);
    std::ignore = must_plan();
  }
  if (!state.members.contains(self.id)) return state;
  exchange_transfers(state, report, now_us);
  // If the store's clock has been set back, the world's start moves with it. Otherwise no server could tick meanwhile.
  if (report.started_at && state.clock.asked_at - *report.started_at > state.clock.age + clock_tolerance) {
    state.clock.age = state.clock.asked_at - *report.started_at;
    database_.run("UPDATE world SET started_us = ? WHERE started_us = ?", now_us - state.clock.age / microseconds{1},
                  started_us);
  }
  // Last, since a server that plans may need this row's lock.
  database_.run("UPDATE world_servers SET url = ?, phase = ?, has_bus = ?, weight = ?, ticked_us = ? WHERE id = ?",
                self.url, static_cast<std::uint64_t>(self.phase), std::uint64_t{self.has_bus}, self.load,
                report.has_ticked ? now_us : state.members.at(self.id).ticked_at_us, self.id);
  if (report.loads) database_.run("UPDATE world_servers SET loads = ? WHERE id = ?", *report.loads, self.id);
  return state;
}

std::uint64_t WorldTables::read(WorldState& state, const Report& report) {
  // In one statement, so that the map and the members agree.
  Database::Rows rows = database_.query(
      "SELECT id, epoch, host, url, phase, has_bus, recovered, weight, ticked_us, (SELECT count(*) FROM leases l JOIN "
      "hosts h ON h.id = l.host WHERE l.epoch = s.epoch AND h.is_expired = 0), last_server, losses, planned_us, "
      "CASE WHEN id = (SELECT min(id) FROM world_servers) THEN cells END FROM world_servers s, world ORDER BY id");
  state.members.clear();
  std::uint64_t planned_us = 0;
  // Whichever way the store's clock has just stepped, this is on the earlier side.
  const std::uint64_t judged_at_us = std::min(report.judges_at_us, state.now_us);
  while (rows.next()) {
    if (state.members.empty()) state.map = CellMap::decode(std::string(rows.bytes(13)));
    const auto id = static_cast<ServerId>(rows.number(0));
    Member& member = state.members[id] = {id,
                                          rows.number(1),
                                          rows.number(2),
                                          std::string(rows.bytes(3)),
                                          static_cast<Member::Phase>(rows.number(4)),
                                          rows.number(5) != 0,
                                          rows.number(6),
                                          rows.number(7),
                                          rows.number(8),
                                          rows.number(9) != 0};
    const bool hangs = id != report.self.id && member.phase != Member::Phase::Starting &&
                       microseconds{static_cast<std::int64_t>(judged_at_us - member.ticked_at_us)} > hang_limit;
    member.has_lease = member.has_lease && !hangs;
    if (id == report.self.id) member.phase = report.self.phase;
    state.last_server = static_cast<ServerId>(rows.number(10));
    state.losses = rows.number(11);
    planned_us = rows.number(12);
  }
  return planned_us;
}

bool WorldTables::has_stranded_transfers() {
  return database_.number(
             "SELECT count(*) FROM world_transfers WHERE receiver NOT IN (SELECT id FROM world_servers)") != 0;
}

bool WorldTables::needs_plan(const WorldState& state, ServerId self, Duration since_plan) {
  const std::vector<ServerId> owners = owners_among(state.members);
  if (!std::ranges::all_of(std::views::values(state.members), &Member::has_lease) || owners != state.map.servers() ||
      has_stranded_transfers())
    return true;
  if (owners.empty() || owners.front() != self || since_plan < balancing_period) return false;
  std::uint64_t total = 0;
  std::uint64_t heaviest = 0;
  for (const ServerId owner : owners) {
    total += state.members.at(owner).load;
    heaviest = std::max(heaviest, state.members.at(owner).load);
  }
  constexpr std::uint64_t negligible = 10;
  return heaviest > total * 5 / 4 / owners.size() + negligible;
}

void WorldTables::plan(const WorldState& state, std::uint64_t now_us) {
  CellLoads loads;
  for (auto rows = database_.query("SELECT loads FROM world_servers"); rows.next();)
    add_encoded_loads(std::string(rows.bytes(0)), loads);
  for (const auto& [id, member] : state.members) {
    if (member.has_lease) continue;
    LeaseTable(tables_, store_.registry()).revoke(member.epoch);
    database_.run("DELETE FROM world_servers WHERE id = ?", id);
  }
  // Servers that have already recovered their cells must look again, since they may get others now.
  const bool has_loss = is_recovering(state) || has_stranded_transfers();
  // A Transfer that is committed just after this is found by the next heartbeat.
  if (has_loss) database_.run("DELETE FROM world_transfers WHERE receiver NOT IN (SELECT id FROM world_servers)");

  const std::vector<ServerId> owners = owners_among(state.members);
  CellMap map = CellMap::plan(owners, loads, state.map);
  if (owners == state.map.servers() && 20 * map.heaviest_load(loads) >= 17 * state.map.heaviest_load(loads))
    map = state.map;
  database_.run("UPDATE world SET losses = losses + ?, cells = ?, planned_us = ?", std::uint64_t{has_loss},
                map.encode(), now_us);
}

void WorldTables::exchange_transfers(WorldState& state, const Report& report, std::uint64_t now_us) {
  const ServerId self = report.self.id;
  std::vector<ServerId> senders;
  for (auto rows =
           database_.query("SELECT DISTINCT sender FROM world_transfers WHERE receiver = ? ORDER BY sender", self);
       rows.next();)
    senders.push_back(static_cast<ServerId>(rows.number(0)));
  for (const ServerId sender : senders) {
    if (const auto applied = report.applied_transfers.find(sender); applied != report.applied_transfers.end())
      database_.run("DELETE FROM world_transfers WHERE receiver = ? AND sender = ? AND number <= ?", self, sender,
                    applied->second);
    const bool is_expected = sender != self && state.members.contains(sender);
    for (auto rows = database_.query(
             "SELECT made_us, message FROM world_transfers WHERE receiver = ?1 AND sender = ?2 AND number <= (SELECT "
             "max(number) "
             "FROM world_transfers WHERE receiver = ?1 AND sender = ?2 AND made_us <= ?3) ORDER BY number",
             self, sender, is_expected ? now_us - transfer_patience.count() : std::uint64_t{INT64_MAX});
         rows.next();) {
      if (!state.transfers.emplace_back(sender, zone::Transfer()).second.ParseFromString(std::string(rows.bytes(1))))
        database_.refuse_damage("a handover between servers is malformed");
    }
  }
  state.is_settled = !is_recovering(state) &&
                     database_.number(
                         "SELECT count(*) FROM world_transfers WHERE sender = receiver OR sender NOT IN (SELECT id "
                         "FROM world_servers) OR receiver NOT IN (SELECT id FROM world_servers)") == 0;
}

void WorldTables::add_transfer(ServerId sender, ServerId receiver, const zone::Transfer& transfer) {
  database_.run("INSERT INTO world_transfers VALUES (?, ?, ?, ?, ?)", receiver, sender, transfer.number(),
                store_.read_clock(tables_), transfer.SerializeAsString());
}

}  // namespace mayfly::detail
