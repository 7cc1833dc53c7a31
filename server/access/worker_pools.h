#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "mayfly/standard.mayfly.h"
#include "peers/room_peer.h"

namespace mayfly::detail {

/// Distributes entities evenly among the peers that qualify for them. Entities with the same qualifications form a
/// pool. This class only picks owners; the caller moves the authority.
class WorkerPools {
 public:
  /// A peer qualifies if it satisfies all of these, and is available.
  using Qualifications = std::vector<Rule>;
  using Key = std::string;
  static Key key_of(const Qualifications& rules);

  explicit WorkerPools(const PeerTable& peers) : peer_table_(peers) {}

  /// Adds an entity to a pool, owned by `preferred` if that peer qualifies. Returns whether the pool is new.
  bool add(const Key& key, const Qualifications& rules, std::uint32_t slot, PeerId preferred);
  void remove(const Key& key, std::uint32_t slot);
  /// Returns the server if no peer qualifies.
  [[nodiscard]] PeerId owner(const Key& key, std::uint32_t slot) const { return pools_.at(key).owners.at(slot); }

  /// The pools for which nobody qualifies, each with one of its entities.
  [[nodiscard]] std::vector<std::pair<Key, std::uint32_t>> without_peers() const;

  /// Call when a peer joins, leaves or changes. Returns the entities that have a new owner.
  std::set<std::uint32_t> reconsider(PeerId peer);

 private:
  struct Pool {
    Qualifications rules;
    /// Has an entry for each qualifying peer, and for no other.
    std::map<PeerId, std::set<std::uint32_t>> shares;
    std::map<std::uint32_t, PeerId> owners;
  };

  [[nodiscard]] bool qualifies(PeerId peer, const Pool& pool) const;
  [[nodiscard]] std::pair<std::size_t, std::size_t> load(const Pool& pool, PeerId peer) const;
  [[nodiscard]] PeerId least_loaded(const Pool& pool) const;
  void give(Pool& pool, std::uint32_t slot, PeerId peer);
  void take_back(Pool& pool, std::uint32_t slot);
  void even_out(Pool& pool, std::set<std::uint32_t>& moved);

  const PeerTable& peer_table_;
  std::map<Key, Pool> pools_;
  /// Each peer's load across all pools. As a tie-breaker, it spreads out pools that have one entity each.
  std::map<PeerId, std::size_t> totals_;
};

}  // namespace mayfly::detail
