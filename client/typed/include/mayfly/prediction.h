#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "mayfly/prediction/world_predictor.h"
#include "mayfly/schema/codec.h"

namespace mayfly {

template <InputEvent Input>
struct MissedInput {
  Input input;
  InputFate fate;
};

/// On a controlled entity, for one frame: the inputs that did not take effect as this client showed them.
template <InputEvent Input>
struct MissedInputs : std::vector<MissedInput<Input>> {
  using lifetime = Temporary;
};

/// Client-side prediction for the entities that this client controls. Once per server tick it reads an input, sends it,
/// and runs the step function on Predicted<State>. If the server's result differs, it replays the later inputs from the
/// server's state.
template <InputEvent Input, Component... State>
class PredictionSystem final : public System {
  using Controls = typename detail::Reflect<Input>::Of;

 public:
  /// Returns an entity's input. The system fills in the stamp.
  using Pilot = std::function<Input(World& world, Entity entity)>;

  PredictionSystem(Client& client, Pilot pilot, StepFunction<Input, State...> step, PredictionOptions options = {})
      : System({.priority = options.priority, .runs_in_engine_loop = true}),
        world_(client.world()),
        clock_(client.server_clock()),
        pilot_(std::move(pilot)),
        step_(std::move(step)),
        predictor_(
            client,
            {&detail::state_type<Controls>, &detail::type_key<ReceivedEvents<Input>>, {&detail::state_type<State>...}},
            std::bind_front(&PredictionSystem::report, this), options) {}

  /// The number of mispredictions so far.
  [[nodiscard]] std::uint64_t corrections() const { return predictor_.corrections(); }

  // Before any update, so that every system sees MissedInputs.
  void preupdate(World& /*world*/, const Frame& frame) override { predictor_.acknowledge(frame); }

  void update(World& world, const Frame& frame) override {
    predictor_.begin_update(frame);
    while (const auto task = predictor_.next()) {
      if (task->run) {
        const InputStep step(predictor_.context(), task->entity, clock_.tick_duration(), *task->run);
        step_(step, decode<Input>(task->input).value(), *step.write<State>(task->entity)...);
      } else {
        Input input = task->is_empty ? Input{} : pilot_(world, task->entity);
        input.stamp = task->stamp;
        predictor_.send_input(encode(input).value());
      }
    }
  }

  void teardown(World& /*world*/) override { predictor_.clear(); }

 private:
  void skip(World& world) override { teardown(world); }

  void report(Entity entity, std::string_view input, InputFate fate) {
    if (!world_.has<MissedInputs<Input>>(entity)) world_.add<MissedInputs<Input>>(entity);
    world_.write<MissedInputs<Input>>(entity).push_back({decode<Input>(input).value(), fate});
  }

  World& world_;
  const ServerClock& clock_;
  Pilot pilot_;
  StepFunction<Input, State...> step_;
  detail::WorldPredictor predictor_;
};

}  // namespace mayfly
