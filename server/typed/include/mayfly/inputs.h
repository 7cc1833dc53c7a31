#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <utility>

#include "mayfly/server.h"
#include "mayfly/timeline/input.h"

namespace mayfly {

struct InputOptions {
  /// The length of the jitter buffer: the longest that inputs wait before they are applied.
  Seconds max_buffer{0.1};
  /// How long an entity waits for late inputs, which is also how much it can catch up once they arrive.
  Seconds max_catch_up{0.25};
  /// The fraction by which a client's clock may run faster than the server's.
  double clock_tolerance{0.001};
  double priority{priority::higher + 2};
};

namespace detail {

/// Decides how many of one entity's inputs to apply in each tick. Over time it allows one step per elapsed tick.
class InputPacer {
 public:
  struct Plan {
    /// The number of oldest inputs to discard before applying any.
    std::size_t dropped = 0;
    std::size_t applied = 0;
    /// Steps to run with an empty input, once none has arrived for max_catch_up.
    std::size_t idle = 0;
  };

  /// Throws UsageError.
  static void check(const InputOptions& options);

  InputPacer(const InputOptions& options, Seconds tick);
  Plan next_tick(std::size_t waiting);

 private:
  void review_surplus(std::size_t left);

  double credit_per_tick_;
  double max_catch_up_ticks_;
  std::size_t max_buffer_;
  std::size_t review_period_;

  /// Credit is the steps that the entity may take, which limits its speed. Debt is the steps that it is behind, which
  /// limits how long it can stall.
  double credit_ = 0;
  double debt_ = 0;
  bool is_idle_ = true;
  bool had_underrun_ = true;
  std::size_t ticks_since_review_ = 0;
  std::size_t fewest_left_ = 0;
  /// Buffered inputs beyond what the jitter needs, which only add latency.
  std::size_t surplus_ = 0;
};

}  // namespace detail

/// A server system that applies clients' inputs to the entities that they control: one per tick on average, however
/// many they send. The server keeps authority over `State`, and rounds it to wire precision after each step.
template <InputEvent Input, Component... State>
class InputSystem final : public System {
  using Controls = typename detail::Reflect<Input>::Of;

 public:
  InputSystem(Server& server, StepFunction<Input, State...> step, InputOptions options = {})
      : System({.priority = options.priority}),
        step_(std::move(step)),
        options_(options),
        tick_(server.scene().loop().frame_duration()) {
    detail::InputPacer::check(options);
  }

  void update(World& world, const Frame& /*frame*/) override {
    for (auto [entity] : world.query<With<Controls>, Without<Queue>>()) {
      if (world.id_of(entity).value == 0) continue;
      world.add(entity, Queue{{options_, tick_}});
      if (!world.has<Steered>(entity)) world.add<Steered>(entity);
    }
    for (auto [entity, queue] : world.query<Write<Queue>>()) {
      if (!world.has<Controls>(entity)) {
        world.remove<Queue>(entity);
        continue;
      }
      receive(world, entity, queue);
      apply(world, entity, queue);
    }
  }

 private:
  [[nodiscard]] bool needs_server() const override { return true; }

  struct Waiting {
    Input input;
    Entity sender;
  };

  struct Queue {
    detail::InputPacer pacer;
    std::deque<Waiting> inputs{};
    /// The client that had control in the last tick. It may have handed over since it sent this tick's inputs.
    Entity pilot{};
  };

  static void receive(World& world, Entity entity, Queue& queue) {
    const Entity holder = world.authority_holder<Controls>(entity);
    if (const auto* inputs = world.find<ReceivedEvents<Input>>(entity)) {
      for (const Input& input : *inputs) queue.inputs.push_back({input, queue.pilot ? queue.pilot : holder});
    }
    queue.pilot = holder != world.connection() ? holder : Entity{};
  }

  void apply(World& world, Entity entity, Queue& queue) const {
    const detail::InputPacer::Plan plan = queue.pacer.next_tick(queue.inputs.size());
    for (std::size_t step = 0; step < plan.idle; ++step) run_step(world, entity, {});
    for (std::size_t index = 0, count = plan.dropped + plan.applied; index < count; ++index) {
      const Waiting waiting = std::move(queue.inputs.front());
      queue.inputs.pop_front();
      if (index >= plan.dropped) run_step(world, entity, waiting.input);
      if (index + 1 == count || queue.inputs.front().sender != waiting.sender) acknowledge(world, entity, waiting);
    }
  }

  void run_step(World& world, Entity entity, const Input& input) const {
    const auto is_ours = [&] { return world.alive(entity) && (... && world.has_authority<State>(entity)); };
    if (!is_ours()) return;
    // Round first too: other systems may have written unrounded values, which a predicting client never sees.
    (world.round(world.write<State>(entity)), ...);
    step_({world, entity, tick_, InputStep::Run::OnServer}, input, world.write<State>(entity)...);
    if (is_ours()) (world.round(world.write<State>(entity)), ...);
  }

  /// The acknowledgement is an event because an event flushes the entity's state, whatever the client's budget and rate
  /// caps.
  static void acknowledge(World& world, Entity entity, const Waiting& last) {
    const auto* connection = world.find<Connection>(last.sender);
    if (connection == nullptr || !world.has_authority<Steered>(entity)) return;
    world.emit(entity, InputsApplied{component_id<Controls>, last.input.stamp.tick},
               {.audience = only(connection->identity).any_of});
  }

  StepFunction<Input, State...> step_;
  InputOptions options_;
  Seconds tick_;
};

}  // namespace mayfly
