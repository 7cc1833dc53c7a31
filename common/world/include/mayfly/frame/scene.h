#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include <vector>
#include "mayfly/frame/clean_reactive_components_system.h"
#include "mayfly/frame/loop.h"
#include "mayfly/frame/subscription.h"
#include "mayfly/frame/system.h"
#include "mayfly/reactive/world.h"

namespace mayfly {

/// Sent in each frame, after receiving and before the Update systems.
struct UpdateFrame : Frame {};
/// Sent once in each step, after its frames and before the Draw systems.
struct RenderScene : Frame {};
/// Sent after each pass for each system that ran. Systems are timed only while this event has a subscriber.
struct SystemTimed {
  const System& system;
  /// The real time spent in the system's preupdate, update and postupdate.
  Duration time;
};

template <class T>
concept LoopEvent = std::same_as<T, UpdateFrame> || std::same_as<T, RenderScene> || std::same_as<T, SystemTimed>;

namespace detail {
class FrameHooks;
class FramePacer;
struct SceneAccess;
}  // namespace detail

/// A world, its systems, and the loop that runs them.
class Scene {
 public:
  /// A scene with no network. A Client and a Server each have their own.
  explicit Scene(LoopOptions options = {}) : Scene(std::move(options), nullptr) {}

  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;
  ~Scene();

  [[nodiscard]] World& world() { return world_; }
  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] Loop& loop() { return loop_; }

  template <std::derived_from<System> S, class... Arguments>
  S& add_system(Arguments&&... arguments) {
    auto system = std::make_unique<S>(std::forward<Arguments>(arguments)...);
    S& added = *system;
    name_if_unnamed(added, detail::type_key<S>.name);
    add_system(std::move(system));
    return added;
  }
  void add_system(std::unique_ptr<System> system);
  /// Tears the system down and destroys it: at once, or when the pass that is running ends.
  void remove_system(System& system);
  /// Removes every system, in reverse order.
  void remove_all_systems();
  /// In running order: the Update systems, the CleanReactiveComponentsSystem, and the Draw systems.
  [[nodiscard]] std::vector<const System*> systems() const;

  template <LoopEvent E>
  Subscription on(std::function<void(const E&)> callback) {
    return subscribe(std::nullopt, std::move(callback));
  }

  /// Subscribes for as long as `owner` is alive.
  template <LoopEvent E>
  void on(Entity owner, std::function<void(const E&)> callback) {
    subscribe(owner, std::move(callback)).detach();
  }

  /// Runs the frames that are due, then draws. If game code throws, the frame is still sent and cleaned.
  void step() { step(loop_.now()); }
  void step(TimePoint now);

  /// For an engine with its own loop. begin_frame() receives, and end_frame() sends and cleans. They run only the
  /// systems that set SystemOptions::runs_in_engine_loop, such as InterpolationSystem and PredictionSystem.
  void begin_frame();
  void end_frame();
  [[nodiscard]] bool in_frame() const { return phase_ == Phase::Frame; }
  /// The frame that is running.
  [[nodiscard]] const Frame& frame() const { return frame_; }

 private:
  friend detail::SceneAccess;

  enum class Phase : std::uint8_t { Idle, Frame, Draw };
  struct Parts;

  Scene(LoopOptions options, detail::FrameHooks* hooks);

  Subscription subscribe(std::optional<Entity> owner, std::function<void(const UpdateFrame&)> callback);
  Subscription subscribe(std::optional<Entity> owner, std::function<void(const RenderScene&)> callback);
  Subscription subscribe(std::optional<Entity> owner, std::function<void(const SystemTimed&)> callback);
  static void name_if_unnamed(System& system, std::string_view type);
  void require_idle() const;
  [[nodiscard]] detail::FramePacer* pacer() const;
  /// Returns the number of frames run.
  int run_frames(const Loop::Step& step);
  void open_frame(Seconds dt, bool in_engine_loop);
  /// Sends and cleans. `is_finished` is false if game code has thrown.
  void close_frame(bool is_finished);
  void update(Seconds dt);
  void draw(Seconds dt, double alpha);

  World world_;
  Loop loop_;
  detail::FrameHooks* hooks_;
  std::unique_ptr<Parts> parts_;

  Frame frame_;
  Seconds undrawn_time_{};
  Phase phase_ = Phase::Idle;
};

}  // namespace mayfly
