#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/registration.h"
#include "hierarchy.h"
#include "peers/room_peer.h"

namespace mayfly::detail {

/// The entities that the game has hidden from single clients. Unlike Access, it affects only what is sent.
class Fog {
 public:
  /// Whether the game hides the entity with this id from the client with this connection entity.
  using Test = std::function<bool(std::uint64_t entity, Entity connection)>;

  Fog(Journal& journal, const Hierarchy& hierarchy) : journal_(journal), hierarchy_(hierarchy) {}

  [[nodiscard]] bool empty() const { return covered_.empty(); }
  /// As of the last update().
  [[nodiscard]] bool hides(std::uint32_t slot, PeerId peer) const;
  /// Runs the tests, for a request that arrives between two updates.
  [[nodiscard]] bool hides_now(std::uint32_t slot, const RoomPeer& peer) const;
  /// Whether the entity has ever been hidden from a client.
  [[nodiscard]] bool covers(std::uint32_t slot) const;

  [[nodiscard]] Registration add_test(Test test);
  /// Lists a pair for the next update(), unless the client writes the entity.
  void hide(std::uint64_t entity, PeerId peer);
  /// Hides exactly the listed pairs. Calls `on_change` for each entity that a client may have gained or lost.
  void update(const std::function<void(std::uint32_t slot, PeerId peer)>& on_change);
  void end_tick();

 private:
  using Pair = std::pair<std::uint32_t, PeerId>;

  [[nodiscard]] bool writes(PeerId peer, std::uint32_t slot) const;

  Journal& journal_;
  const Hierarchy& hierarchy_;
  std::vector<std::weak_ptr<Test>> tests_;
  /// Sorted.
  std::vector<Pair> hidden_;
  std::vector<Pair> listed_;
  /// Slots.
  std::unordered_set<std::uint32_t> covered_;
};

}  // namespace mayfly::detail
