#include "lease_table.h"

#include <algorithm>

#include "mayfly/zone.pb.h"
#include "sessions/token_key.h"

namespace mayfly::detail {

std::uint64_t LeaseTable::host_of(std::uint64_t epoch) {
  const std::uint64_t host = epoch != 0 ? database_.number("SELECT host FROM leases WHERE epoch = ?", epoch) : 0;
  if (host == 0) return 0;
  // An SQLite store has no other host, and no table of hosts.
  const bool is_live = host == registry_.host()
                           ? registry_.contains(epoch)
                           : database_.number("SELECT count(*) FROM hosts WHERE id = ? AND is_expired = 0", host) != 0;
  if (!is_live) revoke(epoch);
  return is_live ? host : 0;
}

void LeaseTable::revoke(std::uint64_t epoch) { database_.run("DELETE FROM leases WHERE epoch = ?", epoch); }

std::optional<std::uint64_t> LeaseTable::lock(std::uint64_t epoch) {
  Database::Rows row = database_.query("UPDATE leases SET commits = commits WHERE epoch = ? RETURNING commits", epoch);
  return row.next() ? std::optional(row.number(0)) : std::nullopt;
}

void LeaseTable::set_last_commit(std::uint64_t epoch, std::uint64_t number) {
  database_.run("UPDATE leases SET commits = ? WHERE epoch = ?", number, epoch);
}

bool LeaseTable::is_claimed_by_other(const std::string& key, std::uint64_t epoch) {
  const std::uint64_t claimer = database_.number("SELECT epoch FROM key_claims WHERE hash = ?", hash_of(key));
  return claimer != epoch && host_of(claimer) != 0;
}

void LeaseTable::claim_key(const std::string& key, std::uint64_t epoch) {
  database_.run("INSERT INTO key_claims VALUES (?1, ?2) ON CONFLICT (hash) DO UPDATE SET epoch = ?2", hash_of(key),
                epoch);
}

void LeaseTable::release_key(std::uint32_t hash, std::uint64_t epoch) {
  database_.run("DELETE FROM key_claims WHERE hash = ? AND epoch = ?", hash, epoch);
}

void LeaseTable::release_entity(std::uint64_t entity, std::uint64_t epoch) {
  database_.run("UPDATE entities SET holder = 0 WHERE id = ? AND holder = ?", entity, epoch);
}

void LeaseTable::send(std::uint64_t host, const RoomLease::Demand& demand) {
  if (host == registry_.host()) return registry_.deliver(demand);
  if (registry_.redirect(demand)) return;
  // A notification has under 8000 bytes. Without the name, the entity is unloaded and its client stays.
  constexpr std::size_t max_name_bytes = 4096;
  zone::Demand message;
  message.set_epoch(demand.epoch);
  message.set_entity(demand.entity);
  message.set_insists(!demand.yields);
  if (demand.name.size() <= max_name_bytes) message.set_name(demand.name);
  database_.run("SELECT pg_notify('mayfly_' || ?, encode(?, 'escape'))", host,
                to_base64url(message.SerializeAsString()));
}

std::optional<RoomLease::Demand> parse_demand(const std::string& payload) {
  zone::Demand message;
  if (payload.find_first_not_of(base64url_letters) != std::string::npos ||
      !message.ParseFromString(from_base64url(payload)))
    return std::nullopt;
  return RoomLease::Demand{message.epoch(), message.entity(), message.name(), !message.insists()};
}

IdRange LeaseTable::take_ids(std::uint64_t count, std::uint64_t floor) {
  tables_.lock(StoreTables::Lock::Summary);
  StoreTables::Summary summary = tables_.summary();
  const std::uint64_t first = std::max(summary.last_id, floor) + 1;
  summary.last_id = first + count - 1;
  tables_.set_summary(summary);
  return {first, summary.last_id};
}

void LeaseTable::return_ids(IdRange unused) {
  if (unused.last < unused.first) return;
  tables_.lock(StoreTables::Lock::Summary);
  StoreTables::Summary summary = tables_.summary();
  if (std::exchange(summary.last_id, unused.first - 1) == unused.last) tables_.set_summary(summary);
}

}  // namespace mayfly::detail
