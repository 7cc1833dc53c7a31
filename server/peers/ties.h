#pragma once

#include <cstdint>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "protocol/replica.h"

namespace mayfly::detail {

/// Ties entities to clients. A tied entity leaves the world when the last of its clients does. The caller must touch
/// the entity in the journal after changing a tie.
class Ties {
 public:
  [[nodiscard]] bool has(std::uint64_t entity, PeerId peer) const { return by_peer_.contains({peer, entity}); }
  [[nodiscard]] bool is_tied(std::uint64_t entity) const { return peers_.contains(entity); }

  [[nodiscard]] std::vector<PeerId> peers_of(std::uint64_t entity) const {
    const auto found = peers_.find(entity);
    return found != peers_.end() ? found->second : std::vector<PeerId>{};
  }

  [[nodiscard]] std::vector<std::uint64_t> entities_of(PeerId peer) const {
    std::vector<std::uint64_t> entities;
    for (auto tie = by_peer_.lower_bound({peer, 0}); tie != by_peer_.end() && tie->first == peer; ++tie)
      entities.push_back(tie->second);
    return entities;
  }

  void add(std::uint64_t entity, PeerId peer) {
    if (by_peer_.emplace(peer, entity).second) peers_[entity].push_back(peer);
  }

  void remove(std::uint64_t entity, PeerId peer) {
    by_peer_.erase({peer, entity});
    std::erase(peers_[entity], peer);
    if (peers_[entity].empty()) peers_.erase(entity);
  }

  void remove_all(std::uint64_t entity) {
    for (const PeerId peer : peers_of(entity)) remove(entity, peer);
  }

 private:
  std::unordered_map<std::uint64_t, std::vector<PeerId>> peers_;
  std::set<std::pair<PeerId, std::uint64_t>> by_peer_;
};

}  // namespace mayfly::detail
