#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "replica/replica.h"

namespace mayfly::detail {

/// Which entities are to leave the world with which client. Whoever changes a tie touches its entity.
class Ties {
 public:
  [[nodiscard]] std::optional<PeerId> peer_of(std::uint64_t entity) const {
    const auto found = peers_.find(entity);
    return found != peers_.end() ? std::optional(found->second) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::uint64_t> entities_of(PeerId peer) const {
    std::vector<std::uint64_t> entities;
    for (auto tie = by_peer_.lower_bound({peer, 0}); tie != by_peer_.end() && tie->first == peer; ++tie)
      entities.push_back(tie->second);
    return entities;
  }

  /// The server's own id unties it.
  void set(std::uint64_t entity, PeerId peer) {
    if (const auto old = peers_.extract(entity)) by_peer_.erase({old.mapped(), entity});
    if (peer == PeerId::Server) return;
    peers_[entity] = peer;
    by_peer_.emplace(peer, entity);
  }

 private:
  std::unordered_map<std::uint64_t, PeerId> peers_;
  std::set<std::pair<PeerId, std::uint64_t>> by_peer_;
};

}  // namespace mayfly::detail
