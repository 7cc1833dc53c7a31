#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

#include "mayfly/client.h"
#include "mayfly/latency/predictor.h"
#include "mayfly/predicted.h"
#include "mayfly/schema/codec.h"
#include "mayfly/timeline/input.h"
#include "mayfly/timeline/row_converter.h"

namespace mayfly {

struct PredictionOptions {
  /// The time for a prediction error to decay to about a third.
  Seconds smoothing{0.1};
  /// A component whose error is larger than this snaps, without smoothing.
  double snap_distance{std::numeric_limits<double>::infinity()};
  /// Prediction pauses when this much input is unacknowledged.
  Seconds max_lead{1};
  double priority{priority::higher + 2};
};

/// Client-side prediction for the entities that this client controls. Once per server tick it reads an input, sends it,
/// and runs the step function on Predicted<State>. If the server's result differs, it replays the later inputs from the
/// server's state.
template <InputEvent Input, Component... State>
class PredictionSystem final : public System {
  using Controls = typename detail::Reflect<Input>::Of;
  using Rows = detail::Predictor::Rows;

 public:
  /// Returns an entity's input. The system fills in the stamp.
  using Pilot = std::function<Input(World& world, Entity entity)>;

  PredictionSystem(Client& client, Pilot pilot, StepFunction<Input, State...> step, PredictionOptions options = {})
      : System({.priority = options.priority, .runs_in_engine_loop = true}),
        clock_(client.server_clock()),
        pilot_(std::move(pilot)),
        step_(std::move(step)),
        converters_{detail::RowConverter<State>(client.world())...},
        predictor_(clock_, {converter<State>().blender()...},
                   {options.smoothing, options.snap_distance, options.max_lead}) {}

  /// The number of mispredictions so far.
  [[nodiscard]] std::uint64_t corrections() const { return predictor_.corrections(); }

  void update(World& world, const Frame& frame) override {
    // A replay discards inputs, so stop predicting and show the server's recorded values.
    if (frame.replay) return teardown(world);

    for (auto [entity] : world.query<Authoritative<Controls>, With<State>..., Without<Prediction>>())
      world.add(entity, Prediction{detail::Predictor::State(servers_rows(world, entity))});

    predictor_.begin_frame(frame.dt);
    for (auto [entity, prediction] : world.query<Write<Prediction>>()) {
      if (!(... && world.has<State>(entity)) || !predict(world, entity, prediction)) forget(world, entity);
    }
  }

  void teardown(World& world) override {
    for (auto [entity] : world.query<With<Prediction>>()) forget(world, entity);
  }

 private:
  /// Each system has its own Prediction type, so that several can apply to one entity.
  struct Prediction : detail::Predictor::State {};

  /// Runs the game's typed functions for the Predictor.
  class Game final : public detail::Predictor::Game {
   public:
    Game(const PredictionSystem& system, World& world, Entity entity)
        : system_(system), world_(world), entity_(entity) {}

    std::string send_input(std::uint64_t number, bool is_players) override {
      Input input = is_players ? system_.pilot_(world_, entity_) : Input{};
      input.stamp = {number, system_.clock_.view_tick()};
      world_.emit(entity_, input, {.audience = {std::string(server_only)}});
      return encode(input).value();
    }

    void step(std::string_view input, bool is_replay, Rows& rows) override {
      std::tuple<State...> state;
      std::size_t next = 0;
      (system_.template converter<State>().from_row(rows[next++].view(), std::get<State>(state)), ...);
      const InputStep::Run run = is_replay ? InputStep::Run::Replayed : InputStep::Run::Predicted;
      system_.step_({world_, entity_, system_.clock_.tick_duration(), run}, decode<Input>(input).value(),
                    std::get<State>(state)...);
      (world_.round(std::get<State>(state)), ...);
      system_.to_rows(rows, std::get<State>(state)...);
    }

   private:
    const PredictionSystem& system_;
    World& world_;
    Entity entity_;
  };

  void skip(World& world) override { teardown(world); }

  static void forget(World& world, Entity entity) {
    world.remove<Prediction>(entity);
    (world.remove<Predicted<State>>(entity), ...);
  }

  template <class T>
  [[nodiscard]] const detail::RowConverter<T>& converter() const {
    return std::get<detail::RowConverter<T>>(converters_);
  }

  void to_rows(Rows& rows, const State&... state) const {
    std::size_t next = 0;
    (converter<State>().to_row(state, rows[next++]), ...);
  }

  const Rows& servers_rows(const World& world, Entity entity) {
    to_rows(servers_rows_, world.get<State>(entity)...);
    return servers_rows_;
  }

  /// Returns false if this client should stop predicting the entity.
  bool predict(World& world, Entity entity, Prediction& prediction) {
    // Inputs from an earlier grant of authority may have been refused, and would never be acknowledged.
    const auto* changes = world.find<AuthorityChanges<Controls>>(entity);
    if (changes != nullptr && changes->back() == Authority::Authoritative) prediction.unacknowledged.clear();
    if (const auto* answers = world.find<ReceivedEvents<InputsApplied>>(entity)) {
      for (const InputsApplied& answer : *answers) {
        if (answer.component == component_id<Controls>) detail::Predictor::acknowledge(prediction, answer.tick);
      }
    }

    Game game(*this, world, entity);
    if (!predictor_.update(prediction, servers_rows(world, entity), world.has_authority<Controls>(entity), game))
      return false;
    std::size_t next = 0;
    (publish<State>(world, entity, prediction, next++), ...);
    return true;
  }

  template <class T>
  void publish(World& world, Entity entity, const Prediction& prediction, std::size_t index) {
    world.add(entity, Predicted<T>{converter<T>().from_row(prediction.current[index].view()),
                                   converter<T>().from_row(predictor_.smoothed(prediction, index))});
  }

  const ServerClock& clock_;
  Pilot pilot_;
  StepFunction<Input, State...> step_;
  std::tuple<detail::RowConverter<State>...> converters_;
  detail::Predictor predictor_;
  Rows servers_rows_ = Rows(sizeof...(State));
};

}  // namespace mayfly
