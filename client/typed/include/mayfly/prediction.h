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
        predictor_(client, component_id<Controls>, {&detail::state_type<State>...},
                   {std::bind_front(&PredictionSystem::send_input, this),
                    [step = std::move(step)](const InputStep& context, std::string_view input) {
                      step(context, decode<Input>(input).value(), *context.write<State>(context.entity())...);
                    },
                    std::bind_front(&PredictionSystem::report, this)},
                   options) {}

  /// The number of mispredictions so far.
  [[nodiscard]] std::uint64_t corrections() const { return predictor_.corrections(); }

  // Before any update, so that every system sees MissedInputs.
  void preupdate(World& world, const Frame& frame) override {
    // A replay discards inputs, so stop predicting and show the server's recorded values.
    if (frame.replay) return teardown(world);

    for (auto [entity, prediction] : world.query<Write<Prediction>>()) {
      const auto* changes = world.find<AuthorityChanges<Controls>>(entity);
      predictor_.acknowledge(entity, prediction, changes != nullptr && changes->back() == Authority::Authoritative);
      if (!world.alive(entity) || !(... && world.has<State>(entity)) || !prediction.is_active) forget(entity);
    }
    predictor_.remove_orphans([&world](Entity entity) { return world.has<Prediction>(entity); });
  }

  void update(World& world, const Frame& frame) override {
    if (frame.replay) return;
    for (auto [entity] : world.query<Authoritative<Controls>, With<State>..., Without<Prediction>>()) {
      if (world.id_of(entity).value != 0) world.add<Prediction>(entity);
    }
    predictor_.begin_frame(frame.dt);
    for (auto [entity, prediction] : world.query<Write<Prediction>>())
      prediction.is_active = predictor_.update(entity, prediction, world.has_authority<Controls>(entity));
  }

  void teardown(World& world) override {
    for (auto [entity] : world.query<With<Prediction>>()) forget(entity);
  }

 private:
  /// Each system has its own Prediction type, so that several can apply to one entity.
  struct Prediction : detail::WorldPredictor::State {
    using outlives_entity = void;
    bool is_active = true;
  };

  void skip(World& world) override { teardown(world); }

  std::string send_input(Entity entity, std::uint64_t number, bool is_players) {
    Input input = is_players ? pilot_(world_, entity) : Input{};
    input.stamp = {number, clock_.view_tick()};
    world_.emit(entity, input, {.audience = {std::string(server_only)}});
    return encode(input).value();
  }

  void report(Entity entity, std::string_view input, InputFate fate) {
    if (!world_.has<MissedInputs<Input>>(entity)) world_.add<MissedInputs<Input>>(entity);
    world_.write<MissedInputs<Input>>(entity).push_back({decode<Input>(input).value(), fate});
  }

  void forget(Entity entity) {
    predictor_.forget(entity, world_.write<Prediction>(entity));
    world_.remove<Prediction>(entity);
  }

  World& world_;
  const ServerClock& clock_;
  Pilot pilot_;
  detail::WorldPredictor predictor_;
};

}  // namespace mayfly
