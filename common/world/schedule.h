#pragma once

#include <memory>
#include <vector>

#include <initializer_list>
#include <list>
#include "mayfly/frame/scene.h"
#include "mayfly/frame/system.h"
#include "subscribers.h"

namespace mayfly::detail {

/// A scene's systems, in the order in which they run.
class Schedule {
 public:
  explicit Schedule(World& world);

  void add(std::unique_ptr<System> system);
  void remove(System& system);

  /// Initialises the systems added so far. From now on, each is initialised when it is added.
  void start();
  /// Initialises only the systems added so far that run in an engine's loop.
  void start_engine_systems() { initialize_new_systems(/*only_engine_systems=*/true); }
  [[nodiscard]] std::vector<const System*> systems() const;

  void run_pass(SystemType type, const Frame& frame);
  // An Update pass in two halves, with an engine's own code between them.
  void begin_engine_pass(const Frame& frame);
  void end_engine_pass(const Frame& frame);
  void run_clean_up(const Frame& frame);

  /// Tears down every system, in reverse order.
  void clear();

  Subscribers<SystemTimed> timers;

 private:
  struct Entry {
    std::unique_ptr<System> system;
    /// As in WriteLog. Beyond 27 systems, some share a bit.
    std::uint32_t bit = 1;
    bool initialized = false;
    bool removed = false;
    /// The system ran in begin_engine_pass().
    bool awaits_postupdate = false;
    /// The time spent in this pass so far.
    Duration time{};
  };

  /// Runs hooks that may add or remove systems. Removed systems are destroyed only afterwards.
  template <class Hooks>
  void run_hooks(Hooks hooks);
  using Hook = void (System::*)(World&, const Frame&);
  template <class Filter>
  void choose_pass(Filter filter);
  /// Calls each hook on each system in `pass_`. If `ends_pass`, it also sends SystemTimed.
  void run(std::initializer_list<Hook> hooks, const Frame& frame, bool ends_pass = true);
  void initialize_new_systems(bool only_engine_systems = false);
  void drop_removed_systems();

  World& world_;
  std::uint32_t added_count_ = 0;
  /// By priority. A list, since a system may add another while `pass_` points into it.
  std::list<Entry> entries_;
  /// Kept outside `entries_`, so that it always runs last and cannot be removed.
  Entry clean_up_;
  std::vector<Entry*> pass_;
  int hook_depth_ = 0;
  bool started_ = false;
};

}  // namespace mayfly::detail
