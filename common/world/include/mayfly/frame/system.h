#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "mayfly/core/time.h"
#include "mayfly/reactive/world.h"

namespace mayfly {

namespace detail {
class Schedule;
}

struct Frame {
  /// Counts Update passes from 0. In a Draw pass it is the number of the next Update pass.
  std::uint64_t number{};
  /// The frame's duration. In a Draw pass, the time since the last Draw pass.
  Seconds dt{};
  /// The sum of dt over the Update passes so far.
  Seconds time{};
  /// In a Draw pass, how far to blend from the state before the latest frame to the state after it.
  double alpha{1};
  /// The frame is replayed from a capture. Systems' writes, events and requests are discarded.
  bool replay{};
  /// The frame was started by begin_frame(), so no Draw pass follows it.
  bool in_engine_loop{};
};

enum class SystemType : std::uint8_t { Update, Draw };

/// Lower numbers run first, and any number is allowed. Ties run in the order added.
namespace priority {
inline constexpr double highest = -std::numeric_limits<double>::infinity();
inline constexpr double higher = -5;
inline constexpr double average = 0;
inline constexpr double lower = 5;
inline constexpr double lowest = std::numeric_limits<double>::infinity();
}  // namespace priority

struct SystemOptions {
  SystemType type{SystemType::Update};
  double priority{priority::average};
  /// For metrics. If it is empty, Scene::add_system<S>() uses the type's name.
  std::string name{};
  /// Also runs this Update system in an engine's loop: preupdate and update in begin_frame(), and postupdate in
  /// end_frame().
  bool runs_in_engine_loop{};
};

/// In each pass every system's preupdate runs, then every update, then every postupdate. Adding, removing, enabling or
/// disabling a system takes effect from the next pass.
class System {
 public:
  System() = default;
  explicit System(SystemOptions options) : options_(std::move(options)) {}
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  virtual ~System() = default;

  /// Runs once: before the scene's first pass, or on being added to a scene that has started.
  virtual void initialize(World& /*world*/) {}
  virtual void preupdate(World& /*world*/, const Frame& /*frame*/) {}
  virtual void update(World& /*world*/, const Frame& /*frame*/) {}
  virtual void postupdate(World& /*world*/, const Frame& /*frame*/) {}
  /// Runs once if initialize() did: on removal, or when the scene is destroyed.
  virtual void teardown(World& /*world*/) {}

  [[nodiscard]] const SystemOptions& options() const { return options_; }

  /// A disabled system misses the reactive components of the frames that it skips.
  void set_enabled(bool enabled) { enabled_ = enabled; }
  [[nodiscard]] bool enabled() const { return enabled_; }

 private:
  friend class Scene;
  friend detail::Schedule;

  /// For a system that only a server can run. Scene::add_system() refuses it anywhere else.
  [[nodiscard]] virtual bool needs_server() const { return false; }
  /// Runs in place of the three hooks while the system is disabled.
  virtual void skip(World& /*world*/) {}

  SystemOptions options_;
  bool enabled_ = true;
};

}  // namespace mayfly
