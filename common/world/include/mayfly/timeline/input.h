#pragma once

#include <concepts>
#include <functional>

#include "mayfly/core/time.h"
#include "mayfly/reactive/world.h"

namespace mayfly {

/// An event with a field `mayfly.InputStamp stamp`. The peer with authority over its component controls the entity.
template <class T>
concept InputEvent = Event<T> && std::same_as<decltype(T::stamp), InputStamp>;

/// The context of a step function, passed along with its input and state.
class InputStep {
 public:
  enum class Run : std::uint8_t { OnServer, Predicted, Replayed };

  InputStep(World& world, Entity entity, Seconds dt, Run run) : world_(world), entity_(entity), dt_(dt), run_(run) {}

  /// It is const because a client may run a step many times.
  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] Entity entity() const { return entity_; }
  /// The length of one server tick, on both the client and the server.
  [[nodiscard]] Seconds dt() const { return dt_; }
  [[nodiscard]] Run run() const { return run_; }

  /// Runs a side effect, such as a shot, sound or event. It is skipped when a client replays the step.
  template <std::invocable<World&> Effect>
  void once(Effect effect) const {
    if (run_ != Run::Replayed) effect(world_);
  }

 private:
  World& world_;
  Entity entity_;
  Seconds dt_;
  Run run_;
};

/// Advances an entity's state by one input. The server and the controlling client run the same function.
template <InputEvent Input, Component... State>
using StepFunction = std::function<void(const InputStep& step, const Input& input, State&... state)>;

}  // namespace mayfly
