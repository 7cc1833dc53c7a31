#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "mayfly/core/time.h"
#include "mayfly/parents.h"
#include "mayfly/timeline/state_type.h"

namespace mayfly {

/// An event with a field `mayfly.InputStamp stamp`. The peer with authority over its component controls the entity.
template <class T>
concept InputEvent = Event<T> && std::same_as<decltype(T::stamp), InputStamp>;

namespace detail {

/// The part of a step that differs between the server and a predicting client.
class StepContext : public PoseSource {
 public:
  explicit StepContext(World& world) : world_(world) {}

  [[nodiscard]] World& world() const { return world_; }
  /// Null if the step may not change this value.
  virtual void* write(Entity entity, const StateType& type) = 0;
  [[nodiscard]] virtual const void* read(Entity entity, const StateType& type) const = 0;
  /// `kind` is as in PredictedSpawn.
  virtual void note_spawn(Entity spawned, std::uint32_t kind) = 0;
  virtual void note_side_effect() {}

  [[nodiscard]] Node node_of(Entity entity) const final;
  /// Moves the Position and Rotation among `types` to where the entity's parent holds it.
  void follow_parent(Entity entity, std::span<const StateType* const> types);

 private:
  World& world_;
};

template <class T>
constexpr std::uint32_t component_id_or_zero() {
  if constexpr (Component<T>) return component_id<T>;
  return 0;
}

}  // namespace detail

/// The context of a step function, passed along with its input and state.
class InputStep {
 public:
  enum class Run : std::uint8_t { OnServer, Predicted, Replayed };

  InputStep(detail::StepContext& context, Entity entity, Seconds dt, Run run)
      : context_(context), entity_(entity), dt_(dt), run_(run) {}
  /// For calling a step function by hand, as in a test. The step reads and writes the world's own values.
  InputStep(World& world, Entity entity, Seconds dt, Run run);

  /// It is const because a step may run many times for one input.
  [[nodiscard]] const World& world() const { return context_.world(); }
  [[nodiscard]] Entity entity() const { return entity_; }
  /// The length of one server tick, on both the client and the server.
  [[nodiscard]] Seconds dt() const { return dt_; }
  [[nodiscard]] Run run() const { return run_; }

  /// State that the input changes besides the step's own, such as that of the car that a player drives. The client
  /// predicts it too. Null unless the entity is replicated, has a `T`, and the server has authority over it.
  template <Component T>
  [[nodiscard]] T* write(Entity entity) const {
    return static_cast<T*>(context_.write(entity, detail::state_type<T>));
  }
  /// Like World::find(), but a client gets the predicted value if there is one.
  template <Component T>
  [[nodiscard]] const T* find(Entity entity) const {
    return static_cast<const T*>(context_.read(entity, detail::state_type<T>));
  }
  /// Like world_pose(), from the values that find() returns.
  [[nodiscard]] std::optional<WorldPose> pose_of(Entity entity) const { return context_.pose_of(entity); }

  /// Runs a side effect, such as a shot, sound or event. It is skipped when the step is replayed.
  template <std::invocable<World&> Effect>
  void once(Effect effect) const {
    if (run_ == Run::Replayed) return;
    context_.note_side_effect();
    effect(context_.world());
  }

  /// Spawns an entity on the server. A predicting client makes a local one at once, which the server's entity takes
  /// over. Returns null, and does nothing, when the step is replayed.
  template <class... Components>
  Entity spawn(Components... components) const {  // NOLINT(modernize-use-nodiscard): the handle is optional
    std::uint32_t kind = 0;
    ((kind = kind != 0 ? kind : detail::component_id_or_zero<Components>()), ...);
    Entity spawned;
    once([&](World& world) {
      spawned =
          run_ == Run::OnServer ? world.spawn(std::move(components)...) : world.create_local(std::move(components)...);
      context_.note_spawn(spawned, kind);
    });
    return spawned;
  }

 private:
  /// Null unless the step is called by hand.
  std::shared_ptr<detail::StepContext> own_context_;
  detail::StepContext& context_;
  Entity entity_;
  Seconds dt_;
  Run run_;
};

/// Advances an entity's state by one input. The server and the controlling client run the same function.
template <InputEvent Input, Component... State>
using StepFunction = std::function<void(const InputStep& step, const Input& input, State&... state)>;

}  // namespace mayfly
