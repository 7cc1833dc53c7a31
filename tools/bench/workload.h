#pragma once

#include <chrono>
#include <limits>
#include <string>
#include <vector>

// The workload that peers/colyseus/workload.mjs defines, plus the `scale` and `unkind` variants. It does not use
// Mayfly.
namespace bench {

inline constexpr std::chrono::milliseconds tick_period{50};
inline constexpr int warm_up_ticks = 40;
inline constexpr int full_health = 100;

struct Size {
  int entities = 0;
  /// One entity in this many moves in each tick.
  int stride = 1;
  int clients = 0;
  /// Client c sees the entities within this distance of entity c. With 0, every client sees everything.
  double radius = 0;
  /// How many clients build lists of updates, apart from slow ones.
  int most_readers = std::numeric_limits<int>::max();
};

struct Scenario : Size {
  std::string name{};
  /// Multiplies the world's area. The counts in Size have already been multiplied by it.
  int scale = 1;
  int ticks = 200;
  bool exact = false;
  /// Client c alone may read the Score of entity c, which changes in every tick.
  bool owner_only = false;
  int threads = 1;
  /// The server's capture file. Empty for none.
  std::string capture{};
  /// A store file, in which the server saves every entity. Empty for none.
  std::string store{};
  /// Empty, or one of the harder variants that docs/performance.md describes.
  std::string unkind{};
  std::string transport{"tcp"};
  /// The file with the server's certificate and key. Unused for tcp.
  std::string certificate{};

  [[nodiscard]] int all_ticks() const { return warm_up_ticks + ticks; }
  [[nodiscard]] bool is_written_by_client(int entity) const { return entity < clients && unkind == "writers"; }
  /// The other clients only decode and are verified. All share one thread, which would otherwise fall ever further
  /// behind.
  [[nodiscard]] bool reads_updates(int client) const {
    return client < clients / scale && (client < most_readers || is_slow(client));
  }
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
  /// The first entity that moves in this tick. The others follow at intervals of the stride.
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
  /// Entities with a lower index stay within one small area.
  int crowd_size_;
  bool teleports_;
};

/// The state of all the entities.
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
