#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mayfly/inputs/input_pacer.h"
#include "mayfly/server.h"
#include "mayfly/timeline/input.h"

namespace mayfly::detail {

/// While the server runs an input's step, its own connection entity has this.
struct RunningInput {
  Entity connection;
  /// How long the input has been queued.
  Seconds waited;
};

/// The part of InputSystem that does not depend on the game's types.
class InputRunner {
 public:
  /// A null input is an empty one. The step's state is in the world.
  using Step = std::function<void(const InputStep& step, const void* input)>;
  /// An entity, and the id of one of its components.
  using StateKey = std::pair<Entity, std::uint32_t>;

  struct Waiting {
    std::shared_ptr<const void> input;
    InputStamp stamp;
    Entity sender;
    std::uint64_t arrived_at;
  };

  /// A value that idle steps have changed.
  struct Undo {
    Row before;
    /// Becomes `before` once max_late steps have followed it, which bounds the steps to repeat.
    Row checkpoint;
    Row after;
  };

  /// The caller keeps one for each entity.
  struct Queue {
    InputPacer pacer;
    std::deque<Waiting> inputs{};
    /// The client that had control in the last tick. It may have handed over since it sent this tick's inputs.
    Entity pilot{};

    /// For `undoable_steps` idle steps, since the last real one.
    std::map<StateKey, Undo> undo{};
    std::size_t undoable_steps = 0;
    std::size_t steps_since_checkpoint = 0;
    /// The ticks from its view tick to its arrival, of the last input that was applied on time.
    double usual_age = INFINITY;

    /// The sender of the last input that was applied.
    Entity told{};
    /// The state that its latest inputs changed, each with the unrounded fields that it was last sent.
    std::map<StateKey, std::string> told_state{};
    bool has_told_of_idling = false;
    // These are for acknowledge().
    std::vector<StateKey> changed{};
    std::vector<std::pair<Entity, InputsApplied>> answers{};
  };

  /// Throws UsageError for an option that is out of range.
  InputRunner(Server& server, std::uint32_t controls, std::vector<const StateType*> state, Step step,
              const InputOptions& options);

  [[nodiscard]] Queue make_queue() const { return {{options_, tick_}}; }
  /// Runs this tick's steps.
  void apply(Entity entity, Queue& queue);
  /// Tells the senders what apply() did. Call it once the tick's other systems have written the state.
  void acknowledge(Entity entity, Queue& queue);

  /// How the runner reaches its system's types, to move an entity's queue to another server.
  struct QueueAccess {
    std::uint32_t event;
    std::function<std::optional<Queue>(Entity)> take;
    std::function<void(Entity, Queue)> give;
    std::function<std::string(const void* input)> encode;
    /// Sets `input` and `stamp`.
    std::function<Waiting(const std::string& payload)> decode;
  };
  void carry_queues(QueueAccess access);

 private:
  class Context;
  enum class Timing : std::uint8_t { OnTime, Idle, Late, RepeatedIdle };

  [[nodiscard]] static std::size_t count_overdue(const Queue& queue);
  static void end_undo(Queue& queue);
  [[nodiscard]] bool is_ours(Entity entity) const;
  /// Returns false if the step could not run.
  bool run_step(Entity entity, Queue& queue, const Waiting* input, Timing timing);
  void take_input(Entity entity, Queue& queue, std::optional<Timing> timing);
  void take_late_inputs(Entity entity, Queue& queue, const InputPacer::Plan& plan);
  void keep_outside_writes(Queue& queue) const;
  void send(Entity entity, Entity connection, const InputsApplied& answer) const;

  [[nodiscard]] std::string save(const Queue& queue, const QueueAccess& access) const;
  [[nodiscard]] Queue restore(const std::string& bytes, const QueueAccess& access);

  Server& server_;
  World& world_;
  std::uint32_t controls_;
  std::vector<const StateType*> state_;
  Step step_;
  InputOptions options_;
  Seconds tick_;
  StateCodecs codecs_;
  std::shared_ptr<void> carrier_;
};

}  // namespace mayfly::detail
