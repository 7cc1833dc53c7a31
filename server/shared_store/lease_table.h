#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "room_lease.h"
#include "store/checksum.h"
#include "store/store_tables.h"

namespace mayfly::detail {

/// Keys and names are locked and claimed by their hashes. A collision costs a short wait.
inline std::uint32_t hash_of(const std::string& text) { return static_cast<std::uint32_t>(checksum_of({}, text)); }

/// The store's record of who holds what. Use it within a transaction.
///
/// Every commit locks its lease's row, and whoever takes something from a lease first deletes that row. So a room
/// either holds all that it has loaded, or can commit nothing.
class LeaseTable {
 public:
  LeaseTable(StoreTables& tables, const LeaseRegistry& registry)
      : tables_(tables), database_(tables.database()), registry_(registry) {}

  /// The host of a lease that is still in force, or 0. It revokes a lease whose host has expired.
  std::uint64_t host_of(std::uint64_t epoch);
  void revoke(std::uint64_t epoch);
  /// Locks the lease, and returns the number of its last commit. Nothing means that it has been revoked.
  std::optional<std::uint64_t> lock(std::uint64_t epoch);
  void set_last_commit(std::uint64_t epoch, std::uint64_t number);

  /// Whether another lease may be about to create an entity with the key. The key must be locked.
  bool is_claimed_by_other(const std::string& key, std::uint64_t epoch);
  void claim_key(const std::string& key, std::uint64_t epoch);
  void release_key(std::uint32_t hash, std::uint64_t epoch);
  void release_entity(std::uint64_t entity, std::uint64_t epoch);
  void send(std::uint64_t host, const RoomLease::Demand& demand);

  /// Reserves ids above `floor`.
  IdRange take_ids(std::uint64_t count, std::uint64_t floor = 0);
  /// Does nothing if later ids have been taken meanwhile.
  void return_ids(IdRange unused);

 private:
  StoreTables& tables_;
  Database& database_;
  const LeaseRegistry& registry_;
};

/// Reads the payload of a notification from LeaseTable::send().
std::optional<RoomLease::Demand> parse_demand(const std::string& payload);

}  // namespace mayfly::detail
