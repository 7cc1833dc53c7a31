#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "dynamic/dynamic_schema.h"
#include "mayfly/interpolation.h"
#include "mayfly/mayfly.h"
#include "mayfly/prediction/world_predictor.h"

namespace mayfly::detail {

class ApiClient;

/// Does for an ApiClient what the systems for interpolation, due events and prediction do for a C++ client.
class Latency {
 public:
  struct DueEvent {
    Entity entity;
    DynamicEvent event;
  };
  struct MissedInput {
    const DynamicType* type;
    Entity entity;
    std::string input;
    InputFate fate;
  };

  explicit Latency(ApiClient& owner) : owner_(owner) {}

  // These need the schema.
  void interpolate(std::uint32_t component, std::uint32_t with_component, const Interpolator::Options& options,
                   bool delays_lifetime);
  void delay_events(const DynamicType& type);
  void predict(mayfly_type input, const std::vector<std::uint32_t>& state, const PredictionOptions& options);

  /// Call it once mayfly_predict() has been, so that next_step() fails if predict() never succeeds.
  void expect_prediction() { ++expected_predictions_; }

  void begin_frame();
  /// Null once there are no more in this frame.
  const mayfly_step* next_step();
  /// Returns false if the game has taken only some of the steps.
  bool end_frame();

  [[nodiscard]] bool is_interpolated(std::uint32_t component) const;
  [[nodiscard]] const std::vector<DueEvent>& due_events(const DynamicType& type) const;
  [[nodiscard]] const std::vector<MissedInput>& missed_inputs() const { return missed_; }
  [[nodiscard]] std::uint64_t corrections() const;

  /// Null outside a RUN or a REPLAY step.
  [[nodiscard]] StepContext* context() const;
  [[nodiscard]] bool is_replayed_step() const { return step_.kind == MAYFLY_STEP_REPLAY; }
  /// A value that goes stale when the step ends.
  mayfly_value add_step_value(const DynamicType& type, const void* data, bool is_writable);

 private:
  struct Delay {
    DueEventQueue<std::string> queue;
    std::vector<DueEvent> due{};
  };
  struct Prediction {
    const DynamicType* input;
    std::uint32_t stamp_number;
    std::vector<const DynamicType*> state;
    std::unique_ptr<WorldPredictor> predictor;
  };

  void send_input(const Prediction& prediction, std::string input, const InputStamp& stamp) const;
  void start_step(const Prediction& prediction);
  void finish_step();
  void draw(Seconds dt);

  ApiClient& owner_;
  std::map<std::uint32_t, WorldInterpolator> interpolators_;
  std::map<const DynamicType*, Delay> delays_;
  std::vector<Prediction> predictions_;
  std::size_t expected_predictions_ = 0;
  std::vector<MissedInput> missed_;

  /// The prediction whose steps come next.
  std::size_t next_ = 0;
  std::optional<WorldPredictor::Task> task_;
  bool has_drawn_ = false;
  mayfly_step step_{};
  std::string step_input_;
  std::vector<mayfly_value> step_values_;
};

}  // namespace mayfly::detail
