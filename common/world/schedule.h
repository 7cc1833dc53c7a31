#pragma once

#include <memory>
#include <vector>

#include "mayfly/frame/scene.h"
#include "mayfly/frame/system.h"
#include "subscribers.h"

namespace mayfly::detail {

/// A scene's systems, in the order in which they run.
class Schedule {
 public:
  explicit Schedule(World& world) : world_(world) {}

  void add(std::unique_ptr<System> system);
  void remove(System& system);

  /// Initialises the systems added so far. From now on, each is initialised when it is added.
  void start();
  void run_pass(SystemType type, const Frame& frame);
  /// Tears down every system, last first.
  void clear();

  Subscribers<SystemTimed> timers;

 private:
  struct Entry {
    std::unique_ptr<System> system;
    bool initialized = false;
    bool removed = false;
  };

  /// Runs hooks, which may add or remove systems, and only afterwards destroys what they removed.
  template <class Hooks>
  void run_hooks(Hooks hooks);
  void run_timed(const Frame& frame);
  void initialize_new_systems();
  void drop_removed_systems();

  World& world_;
  std::vector<Entry> entries_;
  std::vector<System*> pass_;
  std::vector<Duration> times_;
  int hook_depth_ = 0;
  bool started_ = false;
};

}  // namespace mayfly::detail
