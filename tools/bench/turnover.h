#pragma once

#include <mayfly/testing.h>

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

namespace bench {

/// A small game in which nothing lasts. In each frame an entity is made and one is destroyed, a component comes and
/// goes, authority moves, and there are writes, events and commands in both directions. One client sees everything,
/// and one a moving sphere.
///
/// It runs on virtual time, since the cost of sockets would hide a change in the rest.
class Turnover {
 public:
  /// `schema` includes bench.proto.
  explicit Turnover(const mayfly::Schema& schema);

  [[nodiscard]] mayfly::World& world() { return rig_.server().world(); }
  /// Returns the CPU time of a frame of the server and both clients, in microseconds.
  double play(int frames);
  /// Ends the game. Whether all of those things happened, and the clients have the server's state.
  [[nodiscard]] bool verify();

 private:
  void run_server();
  void run_client(mayfly::World& world);

  mayfly::testing::Rig rig_;
  std::array<mayfly::Client*, 2> clients_{};
  /// The clients', and the server's own.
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
