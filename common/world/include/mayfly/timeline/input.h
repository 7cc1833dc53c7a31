#pragma once

#include <concepts>
#include <functional>

#include "mayfly/core/time.h"
#include "mayfly/reactive/world.h"

namespace mayfly {

/// An event with a field `mayfly.InputStamp stamp`. Whoever has authority over its component steers the entity.
template <class T>
concept InputEvent = Event<T> && std::same_as<decltype(T::stamp), InputStamp>;

/// What a step function is given beside its input and its state.
class InputStep {
 public:
  enum class Run : std::uint8_t { OnServer, Predicted, Replayed };

  InputStep(World& world, Entity entity, Seconds dt, Run run) : world_(world), entity_(entity), dt_(dt), run_(run) {}

  /// It is const because a client may run a step many times.
  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] Entity entity() const { return entity_; }
  /// One of the server's ticks, on both sides.
  [[nodiscard]] Seconds dt() const { return dt_; }
  [[nodiscard]] Run run() const { return run_; }

  /// For shots, sounds and events. It runs on the server, and on the client unless the step is being replayed.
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

/// Moves an entity's state on by one input. The server and the client that steers run the same one.
template <InputEvent Input, Component... State>
using StepFunction = std::function<void(const InputStep& step, const Input& input, State&... state)>;

}  // namespace mayfly
