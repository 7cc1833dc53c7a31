#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <span>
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
class WorldPredictor {
 public:
  struct Functions {
    /// As in Predictor::Game.
    std::function<std::string(Entity entity, std::uint64_t number, bool is_players)> send_input;
    std::function<void(const InputStep& step, std::string_view input)> step;
    std::function<void(Entity entity, std::string_view input, InputFate fate)> report;
  };

  /// The caller keeps one for each controlled entity.
  struct State : Predictor::State {
    /// From InputsApplied.
    std::map<Predictor::Key, std::string> unrounded;
  };

  WorldPredictor(Client& client, std::uint32_t controls, std::vector<const StateType*> state, Functions functions,
                 const PredictionOptions& options);

  [[nodiscard]] std::uint64_t corrections() const { return predictor_.corrections(); }

  /// Handles this frame's acknowledgements. `is_new_grant` drops the inputs that were sent under an earlier one.
  void acknowledge(Entity entity, State& state, bool is_new_grant);
  /// Removes the predicted entities whose controlled entity is no longer predicted.
  void remove_orphans(const std::function<bool(Entity)>& is_predicted);
  void begin_frame(Seconds dt) { predictor_.begin_frame(dt); }
  /// Returns false if this client should stop predicting the entity.
  [[nodiscard]] bool update(Entity entity, State& state, bool has_authority);
  void forget(Entity entity, State& state);

 private:
  class Game;

  void finish_inputs(Entity entity, State& state, const InputsApplied& answer);
  void read_unrounded(Entity entity, State& state) const;
  void remove_spawn(Entity spawned, RemovalReason reason);

  const ServerClock& clock_;
  World& world_;
  std::uint32_t controls_;
  std::vector<const StateType*> state_;
  Functions functions_;
  StateCodecs codecs_;
  Predictor predictor_;
};

}  // namespace detail
}  // namespace mayfly
