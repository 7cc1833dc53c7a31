#include "postgres_store.h"

#include <array>
#include <thread>

#include "base/random_id.h"
#include "checksum.h"

namespace mayfly::detail {
namespace {

/// Advisory locks are shared by all users of a database, so ours start with "MFL".
constexpr std::uint64_t lock_prefix = 0x4D464C00ULL << 32U;

// A key may be too long for a B-tree, so its index is a hash.
constexpr std::array creation{
    "CREATE SCHEMA IF NOT EXISTS mayfly",
    "CREATE TABLE format (version bigint NOT NULL, fleet bigint NOT NULL)",
    "CREATE TABLE summary (last_id bigint NOT NULL, tick bigint NOT NULL, data_version bigint NOT NULL, "
    "checksum bigint NOT NULL)",
    "INSERT INTO summary VALUES (0, 0, 0, 0)",
    "CREATE TABLE schemas (id bigint PRIMARY KEY, descriptors bytea NOT NULL, checksum bigint NOT NULL)",
    "CREATE TABLE origins (schema bigint, component bigint, PRIMARY KEY (schema, component))",
    "CREATE TABLE entities (id bigint PRIMARY KEY, loaded bigint NOT NULL, key bytea, checksum bigint NOT NULL, "
    "room bytea NOT NULL, local_id bigint NOT NULL, local_name bigint NOT NULL, holder bigint NOT NULL)",
    "CREATE INDEX entities_by_key ON entities USING hash (key) WHERE key IS NOT NULL",
    "CREATE INDEX entities_by_room ON entities (room, local_id) WHERE loaded = 1 OR local_id <> 0",
    "CREATE TABLE components (entity bigint, component bigint, value bytea NOT NULL, checksum bigint NOT NULL, "
    "PRIMARY KEY (entity, component))",
    "CREATE INDEX children ON components (value) WHERE component = 8",
    "CREATE TABLE scenery (name bigint PRIMARY KEY, entity bigint NOT NULL, checksum bigint NOT NULL)",
    "CREATE TABLE rooms (name bytea PRIMARY KEY, type bytea NOT NULL)",
    "CREATE TABLE seeded_keys (key bytea NOT NULL)",
    "CREATE TABLE hosts (id bigint PRIMARY KEY, is_expired bigint NOT NULL, expires timestamptz NOT NULL)",
    "CREATE TABLE leases (epoch bigint PRIMARY KEY, room bytea NOT NULL UNIQUE, host bigint NOT NULL, "
    "commits bigint NOT NULL DEFAULT 0, open_type bytea, started timestamptz NOT NULL DEFAULT clock_timestamp())",
    "CREATE INDEX leases_by_host ON leases (host)",
    "CREATE INDEX leases_by_start ON leases (started)",
    "CREATE TABLE key_claims (hash bigint PRIMARY KEY, epoch bigint NOT NULL)"};

}  // namespace

bool PostgresStore::has_tables() {
  return database_.number("SELECT count(*) FROM pg_tables WHERE schemaname = 'mayfly' AND tablename = 'format'") != 0;
}

void PostgresStore::open() {
  transact([this] {
    if (!is_reader_ && !has_tables()) lock_for_opening();
    if (!has_tables()) {
      if (is_reader_) throw StoreError(ErrorCode::Malformed, name() + " is not a Mayfly store");
      for (const char* statement : creation) database_.run(statement);
      database_.run("INSERT INTO format VALUES (?, ?)", shared_store_format, random_number());
      set_summary({});
    }
    if (const std::uint64_t found = database_.number("SELECT version FROM format"); found != shared_store_format) {
      throw StoreError(ErrorCode::Malformed, "the store " + name() + " has format " + std::to_string(found) +
                                                 ", which this build does not know: use a newer Mayfly");
    }
  });
}

// Checking a large store takes longer than a lock's timeout.
void PostgresStore::lock_for_opening() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{10};
  while (database_.number("SELECT pg_try_advisory_xact_lock(?)", lock_prefix) == 0) {
    if (std::chrono::steady_clock::now() >= deadline)
      throw StoreError(ErrorCode::Unavailable,
                       "another process has been opening the store " + name() + " for 10 minutes");
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
  }
}

void PostgresStore::transact(const std::function<void()>& work) {
  database_.check_connection();
  try {
    database_.run(is_reader_ ? "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY" : "BEGIN");
    work();
    database_.run("COMMIT");
    database_.finish();
  } catch (...) {
    database_.disconnect();
    throw;
  }
}

void PostgresStore::lock(Lock kind, std::uint32_t number) {
  database_.run("SELECT pg_advisory_xact_lock(?)", lock_prefix | static_cast<std::uint64_t>(kind) << 32U | number);
}

void PostgresStore::check_structure() {
  const std::uint64_t stray = database_.number(
      "SELECT entity FROM components WHERE NOT EXISTS (SELECT 1 FROM entities WHERE id = entity) LIMIT 1");
  if (stray != 0) database_.refuse_damage("entity " + std::to_string(stray) + " has components, but is not listed");
}

void PostgresStore::set_summary(const Summary& summary) {
  const auto [last_id, tick, data_version] = summary;
  database_.run("UPDATE summary SET last_id = ?, tick = ?, data_version = ?, checksum = ?", last_id, tick, data_version,
                checksum_of({last_id, tick, data_version}));
}

void PostgresStore::put_entity(std::uint64_t id, const std::string& key, Residence residence,
                               const Placement& placement) {
  database_.run(
      "INSERT INTO entities VALUES (?1, ?2, nullif(?3, ''), ?4, ?5, ?6, ?7, ?8) ON CONFLICT (id) DO UPDATE SET "
      "loaded = ?2, key = excluded.key, checksum = ?4, room = ?5, local_id = ?6, local_name = ?7, holder = ?8",
      id, static_cast<std::uint64_t>(residence), key, entity_checksum(id, key, residence, placement), placement.room,
      placement.local_id, placement.local_name, placement.holder);
}

void PostgresStore::put_value(std::uint64_t entity, std::uint32_t component, std::string_view value) {
  database_.run(
      "INSERT INTO components VALUES (?1, ?2, ?3, ?4) "
      "ON CONFLICT (entity, component) DO UPDATE SET value = ?3, checksum = ?4",
      entity, component, value, checksum_of({entity, component}, value));
}

}  // namespace mayfly::detail
