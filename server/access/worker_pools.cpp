#include "worker_pools.h"

#include <algorithm>

#include "mayfly/reactive/standard.h"

namespace mayfly::detail {

WorkerPools::Key WorkerPools::key_of(const Qualifications& rules) {
  Key key;
  for (const Rule& rule : rules) {
    const std::string bytes = encode(rule).value();
    key += std::to_string(bytes.size()) + ':' + bytes;
  }
  return key;
}

bool WorkerPools::add(const Key& key, const Qualifications& rules, std::uint32_t slot, PeerId preferred) {
  const auto [entry, is_new] = pools_.try_emplace(key);
  Pool& pool = entry->second;
  if (is_new) {
    pool.rules = rules;
    for (const auto& [peer, member] : peer_table_) {
      if (qualifies(peer, pool)) pool.shares[peer];
    }
  }
  give(pool, slot, pool.shares.contains(preferred) ? preferred : least_loaded(pool));
  return is_new;
}

std::vector<std::pair<WorkerPools::Key, std::uint32_t>> WorkerPools::without_peers() const {
  std::vector<std::pair<Key, std::uint32_t>> found;
  for (const auto& [key, pool] : pools_) {
    if (pool.shares.empty()) found.emplace_back(key, pool.owners.begin()->first);
  }
  return found;
}

void WorkerPools::remove(const Key& key, std::uint32_t slot) {
  Pool& pool = pools_.at(key);
  take_back(pool, slot);
  pool.owners.erase(slot);
  if (pool.owners.empty()) pools_.erase(key);
}

std::set<std::uint32_t> WorkerPools::reconsider(PeerId peer) {
  std::set<std::uint32_t> moved;
  for (auto& [key, pool] : pools_) {
    const bool qualified = qualifies(peer, pool);
    if (qualified == pool.shares.contains(peer)) continue;

    std::vector<std::uint32_t> orphans;
    for (const auto& [slot, owner] : pool.owners) {
      if (owner == (qualified ? PeerId::Server : peer)) orphans.push_back(slot);
    }
    for (const std::uint32_t slot : orphans) take_back(pool, slot);
    qualified ? void(pool.shares[peer]) : void(pool.shares.erase(peer));
    for (const std::uint32_t slot : orphans) give(pool, slot, least_loaded(pool));
    moved.insert(orphans.begin(), orphans.end());
    even_out(pool, moved);
  }
  return moved;
}

bool WorkerPools::qualifies(PeerId peer, const Pool& pool) const {
  const auto fits = [&pool](const RoomPeer& member) {
    return member.available() &&
           std::ranges::all_of(pool.rules, [&](const Rule& rule) { return satisfies(*member.identity(), rule); });
  };
  const auto member = peer_table_.find(peer);
  if (is_server(peer) || member == peer_table_.end() || !fits(*member->second)) return false;
  if (!member->second->is_worker() || member->second->as_own_client() != nullptr) return true;
  // Another server's worker would need copies of all its entities, so it only stands in for this server's own.
  return std::ranges::none_of(peer_table_, [&](const auto& other) {
    return other.second->is_worker() && other.second->as_own_client() != nullptr && fits(*other.second);
  });
}

std::pair<std::size_t, std::size_t> WorkerPools::load(const Pool& pool, PeerId peer) const {
  const auto total = totals_.find(peer);
  return {pool.shares.at(peer).size(), total == totals_.end() ? 0 : total->second};
}

PeerId WorkerPools::least_loaded(const Pool& pool) const {
  if (pool.shares.empty()) return PeerId::Server;
  return std::ranges::min_element(pool.shares, {}, [&](const auto& share) { return load(pool, share.first); })->first;
}

void WorkerPools::give(Pool& pool, std::uint32_t slot, PeerId peer) {
  pool.owners[slot] = peer;
  if (peer == PeerId::Server) return;
  pool.shares.at(peer).insert(slot);
  ++totals_[peer];
}

void WorkerPools::take_back(Pool& pool, std::uint32_t slot) {
  const PeerId peer = pool.owners.at(slot);
  if (peer == PeerId::Server) return;
  pool.shares.at(peer).erase(slot);
  if (--totals_.at(peer) == 0) totals_.erase(peer);
}

void WorkerPools::even_out(Pool& pool, std::set<std::uint32_t>& moved) {
  while (pool.shares.size() > 1) {
    const auto& [from, slots] =
        *std::ranges::max_element(pool.shares, {}, [&](const auto& share) { return load(pool, share.first); });
    const PeerId to = least_loaded(pool);
    const auto [most, most_in_all] = load(pool, from);
    const auto [least, least_in_all] = load(pool, to);
    if (most == least || (most == least + 1 && most_in_all < least_in_all + 2)) return;

    const std::uint32_t slot = *slots.rbegin();
    take_back(pool, slot);
    give(pool, slot, to);
    moved.insert(slot);
  }
}

}  // namespace mayfly::detail
