#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/client.h"
#include "mayfly/latency/predictor.h"
#include "mayfly/timeline/input.h"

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

/// What became of an input that did not take effect as the client showed it.
enum class InputFate : std::uint8_t {
  /// It arrived after the server had stepped without it. It moved nothing, and had every other effect.
  Late,
  /// The server did not run it, or can no longer say that it did.
  Dropped,
};

namespace detail {

/// Runs a Predictor on a World. It is the part of PredictionSystem that does not depend on the game's types.
///
/// In each frame: acknowledge(), begin_update(), and then next() until it returns nothing.
class WorldPredictor {
 public:
  struct Types {
    /// The component whose writer sends the inputs.
    const StateType* controls;
    /// The key of the input event's channel.
    const TypeKey* input;
    std::vector<const StateType*> state;
  };
  using Report = std::function<void(Entity entity, std::string_view input, InputFate fate)>;

  /// What the game must do before the next call of next().
  struct Task {
    /// For a step, which run it is. Otherwise, call send_input().
    std::optional<InputStep::Run> run;
    Entity entity;
    /// For a step.
    std::string_view input{};
    /// For an input.
    InputStamp stamp{};
    /// The input is to be empty, and not the player's.
    bool is_empty = false;
  };

  WorldPredictor(Client& client, Types types, Report report, const PredictionOptions& options);
  WorldPredictor(const WorldPredictor&) = delete;
  WorldPredictor& operator=(const WorldPredictor&) = delete;
  ~WorldPredictor();

  [[nodiscard]] std::uint64_t corrections() const { return predictor_.corrections(); }

  /// Handles this frame's acknowledgements. A replay discards inputs, so there it stops predicting.
  void acknowledge(const Frame& frame);
  void begin_update(const Frame& frame);
  std::optional<Task> next();
  /// `input` must have the task's stamp.
  void send_input(std::string input);
  /// The context of the step that next() has returned.
  [[nodiscard]] StepContext& context() const;
  /// Stops predicting every entity, until the next begin_update().
  void clear();

 private:
  class Game;

  struct State : Predictor::State {
    /// From InputsApplied.
    std::map<Predictor::Key, std::string> unrounded;
    bool is_active = true;
  };
  using States = std::map<Entity, State>;

  [[nodiscard]] bool has_state(Entity entity) const;
  [[nodiscard]] bool is_new_grant(Entity entity) const;
  void acknowledge(Entity entity, State& state);
  void finish_inputs(Entity entity, State& state, const InputsApplied& answer);
  void read_unrounded(Entity entity, State& state) const;
  /// Removes the predicted entities whose controlled entity is no longer predicted.
  void remove_orphans();
  void remove_spawn(Entity spawned, RemovalReason reason);
  void set_predicted(const Predictor::Part& part);
  void release(State& state, Predictor::Key key);
  States::iterator forget(States::iterator entry);

  const ServerClock& clock_;
  World& world_;
  Types types_;
  Report report_;
  StateCodecs codecs_;
  Predictor predictor_;
  States states_;
  /// The entity that next() is updating, or will update.
  States::iterator next_ = states_.end();
  std::unique_ptr<Game> game_;
};

}  // namespace detail
}  // namespace mayfly
