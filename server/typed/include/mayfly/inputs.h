#pragma once

#include <memory>
#include <utility>

#include "mayfly/inputs/input_runner.h"

namespace mayfly {

/// A server system that applies clients' inputs to the entities that they control: one per tick on average, however
/// many they send. The server keeps authority over `State`.
template <InputEvent Input, Component... State>
class InputSystem final : public System {
  using Controls = typename detail::Reflect<Input>::Of;

 public:
  InputSystem(Server& server, StepFunction<Input, State...> step, InputOptions options = {})
      : System({.priority = options.priority}),
        server_(server),
        runner_(
            server, component_id<Controls>, {&detail::state_type<State>...},
            [&world = server.world(), step = std::move(step), empty = Input{}](const InputStep& context,
                                                                               const void* input) {
              step(context, input != nullptr ? *static_cast<const Input*>(input) : empty,
                   world.write<State>(context.entity())...);
            },
            options) {
    World& world = server.world();
    const auto take = [&world](Entity entity) -> std::optional<detail::InputRunner::Queue> {
      if (!world.has<Queue>(entity)) return std::nullopt;
      detail::InputRunner::Queue queue = std::move(world.write<Queue>(entity));
      world.remove<Queue>(entity);
      return queue;
    };
    runner_.carry_queues(
        {detail::Reflect<Input>::event_id, take,
         [&world](Entity entity, detail::InputRunner::Queue queue) { world.add(entity, Queue{std::move(queue)}); },
         [](const void* input) { return encode(*static_cast<const Input*>(input)).value(); },
         [](const std::string& payload) {
           const auto input = std::make_shared<Input>(decode<Input>(payload).value());
           return detail::InputRunner::Waiting{input, input->stamp, {}, 0};
         }});
  }

  void update(World& world, const Frame& /*frame*/) override {
    for (auto [entity] : world.query<With<Controls>, Without<Queue>, Without<ReadOnlyCopy>>()) {
      if (world.id_of(entity).value == 0) continue;
      world.add(entity, Queue{runner_.make_queue()});
      if (!world.has<Steered>(entity)) world.add<Steered>(entity);
    }
    for (auto [entity, queue] : world.query<Write<Queue>>()) {
      if (!world.has<Controls>(entity)) {
        world.remove<Queue>(entity);
        continue;
      }
      receive(world, entity, queue);
      runner_.apply(entity, queue);
    }
  }

  void postupdate(World& world, const Frame& /*frame*/) override {
    for (auto [entity, queue] : world.query<Write<Queue>>()) runner_.acknowledge(entity, queue);
  }

 private:
  /// Each system has its own Queue type, so that several can apply to one entity.
  struct Queue : detail::InputRunner::Queue {};

  [[nodiscard]] bool needs_server() const override { return true; }

  void receive(World& world, Entity entity, Queue& queue) const {
    const Entity holder = world.authority_holder<Controls>(entity);
    if (const auto* inputs = world.find<ReceivedEvents<Input>>(entity)) {
      for (const Input& input : *inputs) {
        queue.inputs.push_back(
            {std::make_shared<Input>(input), input.stamp, queue.pilot ? queue.pilot : holder, server_.server_tick()});
      }
    }
    queue.pilot = holder != world.connection() ? holder : Entity{};
  }

  Server& server_;
  detail::InputRunner runner_;
};

}  // namespace mayfly
