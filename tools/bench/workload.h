#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

// The same work as peers/colyseus/workload.mjs, which is the definition. There is no Mayfly in it.
namespace bench {

inline constexpr std::chrono::milliseconds tick_period{50};
inline constexpr int warm_up_ticks = 40;
inline constexpr int full_health = 100;

struct Scenario {
  std::string name;
  int entities;
  /// One entity in this many moves in each tick.
  int stride;
  int clients;
  /// Client c sees what is this near to entity c. With 0, all see everything.
  double radius = 0;
  int ticks = 200;
  bool exact = false;
  /// Where the server captures to; empty is nowhere.
  std::string capture{};
};

class Workload {
 public:
  struct Walker {
    float x;
    float z;
    double heading;
    double speed;
  };

  explicit Workload(const Scenario& scenario);

  [[nodiscard]] const std::vector<Walker>& walkers() const { return walkers_; }
  /// The other movers follow at every stride.
  [[nodiscard]] int first_mover(int tick) const { return (stride_ - tick % stride_) % stride_; }
  void step(int tick);

 private:
  int stride_;
  std::vector<Walker> walkers_;
};

}  // namespace bench
