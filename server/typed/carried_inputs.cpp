// The part of InputRunner that moves an entity's queue to another server.
#include <algorithm>

#include "mayfly/inputs/input_runner.h"
#include "room/tick_processor.h"
#include "room/zone_values.h"
#include "server_access.h"

namespace mayfly::detail {

void InputRunner::carry_queues(QueueAccess access) {
  const auto take = [this, access](Entity entity) {
    const std::optional<Queue> queue = access.take(entity);
    return queue ? save(*queue, access) : std::string();
  };
  const std::string name = "inputs " + std::to_string(controls_) + " " + std::to_string(access.event);
  const auto give = [this, access = std::move(access)](Entity entity, const std::string& bytes) {
    access.give(entity, restore(bytes, access));
  };
  carrier_ = ServerAccess::processor(server_).carry({name, take, give});
}

std::string InputRunner::save(const Queue& queue, const QueueAccess& access) const {
  const auto number_of = [this](Entity connection) {
    const WorldHost& host = ServerAccess::processor(server_).world_host();
    return static_cast<std::uint64_t>(connection ? host.peer_of(connection).value_or(PeerId{}) : PeerId{});
  };
  const auto describe = [this](const StateKey& key, zone::CarriedInputs::State* state) {
    state->set_entity(world_.id_of(key.first).value);
    state->set_component(key.second);
    return state;
  };
  zone::CarriedInputs carried;
  for (const double number : queue.pacer.save()) carried.add_pacer(number);
  for (const Waiting& waiting : queue.inputs) {
    zone::CarriedInputs::Input& input = *carried.add_inputs();
    input.set_payload(access.encode(waiting.input.get()));
    input.set_sender(number_of(waiting.sender));
    input.set_arrived_at(waiting.arrived_at);
  }
  for (const auto& [key, unrounded] : queue.told_state)
    describe(key, carried.add_told_state())->set_unrounded(unrounded);
  for (const auto& [key, undo] : queue.undo) {
    zone::CarriedInputs::State& state = *describe(key, carried.add_undo());
    for (const Row* row : {&undo.before, &undo.checkpoint, &undo.after}) to_values(row->view(), *state.add_undo());
  }
  carried.set_pilot(number_of(queue.pilot));
  carried.set_told(number_of(queue.told));
  carried.set_undoable_steps(queue.undoable_steps);
  carried.set_steps_since_checkpoint(queue.steps_since_checkpoint);
  carried.set_usual_age(queue.usual_age);
  carried.set_has_told_of_idling(queue.has_told_of_idling);
  return carried.SerializeAsString();
}

auto InputRunner::restore(const std::string& bytes, const QueueAccess& access) -> Queue {
  const auto connection_of = [&peers = ServerAccess::processor(server_).peers()](std::uint64_t peer) {
    return peer != 0 && peers.contains(PeerId{peer}) ? peers.at(PeerId{peer})->connection() : Entity{};
  };
  const auto key_of = [this](const zone::CarriedInputs::State& state) {
    return StateKey{world_.entity_with({state.entity()}), state.component()};
  };
  for (const StateType* type : state_) codecs_.of(*type);

  Queue queue = make_queue();
  zone::CarriedInputs carried;
  std::array<double, 7> pacer{};
  if (!carried.ParseFromString(bytes) || carried.pacer_size() != std::ssize(pacer)) return queue;
  std::ranges::copy(carried.pacer(), pacer.begin());
  queue.pacer.restore(pacer);
  for (const zone::CarriedInputs::Input& input : carried.inputs()) {
    Waiting& waiting = queue.inputs.emplace_back(access.decode(input.payload()));
    waiting.sender = connection_of(input.sender());
    waiting.arrived_at = input.arrived_at();
  }
  for (const zone::CarriedInputs::State& state : carried.told_state())
    queue.told_state[key_of(state)] = state.unrounded();
  for (const zone::CarriedInputs::State& state : carried.undo()) {
    if (!key_of(state).first || !codecs_.has(state.component()) || state.undo_size() != 3) continue;
    queue.undo[key_of(state)] = {from_values(state.undo(0)), from_values(state.undo(1)), from_values(state.undo(2))};
  }
  queue.pilot = connection_of(carried.pilot());
  queue.told = connection_of(carried.told());
  queue.undoable_steps = carried.undoable_steps();
  queue.steps_since_checkpoint = carried.steps_since_checkpoint();
  queue.usual_age = carried.usual_age();
  queue.has_told_of_idling = carried.has_told_of_idling();
  return queue;
}

}  // namespace mayfly::detail
