#pragma once

#include <chrono>
#include <string>
#include <vector>

// The same work as peers/colyseus/workload.mjs, which is the definition, unless it is scaled or unkind. There is no
// Mayfly in it.
namespace bench {

inline constexpr std::chrono::milliseconds tick_period{50};
inline constexpr int warm_up_ticks = 40;
inline constexpr int full_health = 100;

struct Size {
  int entities = 0;
  /// One entity in this many moves in each tick.
  int stride = 1;
  int clients = 0;
  /// Client c sees what is this near to entity c. With 0, all see everything.
  double radius = 0;
};

struct Scenario : Size {
  std::string name{};
  /// Of the area. The size has been multiplied already.
  int scale = 1;
  int ticks = 200;
  bool exact = false;
  int threads = 1;
  /// Where the server captures to; empty is nowhere.
  std::string capture{};
  /// Where the server keeps all of the entities; empty is nowhere.
  std::string store{};
  /// Empty, or one of those that docs/performance.md describes.
  std::string unkind{};
  std::string transport{"tcp"};
  /// Unless that is tcp: the file with the server's certificate and its key.
  std::string certificate{};

  [[nodiscard]] int all_ticks() const { return warm_up_ticks + ticks; }
  [[nodiscard]] bool is_written_by_client(int entity) const { return entity < clients && unkind == "writers"; }
  /// One core cannot keep up with thousands of clients, so those that scale adds are only decoded and verified.
  [[nodiscard]] bool reads_updates(int client) const { return client < clients / scale; }
  [[nodiscard]] bool is_slow(int client) const { return client % 4 == 2 && unkind == "slow"; }
};

struct Walker {
  float x;
  float z;
  double heading;
  double speed;
};

/// Where an entity starts, and how it moves.
class Walk {
 public:
  explicit Walk(const Scenario& scenario);

  [[nodiscard]] Walker start(int entity) const;
  /// The other movers follow at every stride.
  [[nodiscard]] int first_mover(int tick) const { return (stride_ - tick % stride_) % stride_; }
  [[nodiscard]] bool moves(int entity, int tick) const { return entity % stride_ == first_mover(tick); }
  void step(Walker& walker, int entity, int tick) const;

 private:
  struct Walls {
    double low;
    double high;
  };

  [[nodiscard]] Walls walls_of(int entity) const;

  int stride_;
  double world_size_;
  /// The entities below this keep to one spot.
  int crowd_size_;
  bool teleports_;
};

/// All of the entities.
class Workload : public Walk {
 public:
  explicit Workload(const Scenario& scenario);

  [[nodiscard]] const std::vector<Walker>& walkers() const { return walkers_; }
  void step(int tick);

 private:
  int stride_;
  std::vector<Walker> walkers_;
};

}  // namespace bench
