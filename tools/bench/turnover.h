#pragma once

#include <mayfly/testing.h>

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

namespace bench {

/// A small game with constant churn. Each frame creates and destroys an entity, adds and removes a component, moves
/// authority, and sends writes, events and commands in both directions. One client sees everything, and the other sees
/// a moving sphere.
///
/// The game runs on virtual time, since the cost of sockets would hide changes in the cost of everything else.
class Turnover {
 public:
  /// `schema` includes bench.proto.
  explicit Turnover(const mayfly::Schema& schema);

  [[nodiscard]] mayfly::World& world() { return rig_.server().world(); }
  /// Returns the CPU time of a frame of the server and both clients, in microseconds.
  double play(int frames);
  /// Ends the game. Returns whether events, commands and handovers all occurred, and the clients match the server.
  [[nodiscard]] bool verify();

 private:
  void run_server();
  void run_client(mayfly::World& world);

  mayfly::testing::Rig rig_;
  std::array<mayfly::Client*, 2> clients_{};
  /// The clients' connection entities, and the server's own.
  std::vector<mayfly::Entity> connections_;
  std::vector<mayfly::Subscription> systems_;
  mayfly::Entity anchor_;
  std::deque<mayfly::Entity> alive_;
  std::int64_t frame_ = 0;
  std::int64_t events_ = 0;
  std::int64_t rewards_ = 0;
  std::int64_t handovers_ = 0;
};

}  // namespace bench
