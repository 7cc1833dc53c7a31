#include "mayfly/inputs/input_runner.h"

#include <algorithm>
#include <utility>

#include "base/then.h"
#include "room/tick_processor.h"
#include "server_access.h"

namespace mayfly::detail {
namespace {

EmitOptions only_to(const Connection& connection) { return {.audience = only(connection.identity).any_of}; }

/// Not a number for an input with no view tick.
double age_of(const InputRunner::Waiting& input) {
  return input.stamp.view_tick > 0 ? static_cast<double>(input.arrived_at) - input.stamp.view_tick : NAN;
}

}  // namespace

/// One step. It works on the world's own values.
class InputRunner::Context final : public StepContext {
 public:
  Context(InputRunner& runner, Queue& queue, const Waiting* input, Timing timing)
      : StepContext(runner.world_), runner_(runner), queue_(queue), input_(input), timing_(timing) {}

  void* write(Entity entity, const StateType& type) override {
    void* const value = world().id_of(entity).value != 0 ? type.write(world(), entity) : nullptr;
    const StateKey key{entity, type.id};
    if (value == nullptr || std::ranges::count(written_, key, &Written::key) != 0) return value;
    const StateCodec& codec = runner_.codecs_.of(type);
    if (input_ != nullptr && std::ranges::count(queue_.changed, key) == 0) {
      // The client has only the rounded value to start from.
      if (!queue_.told_state.contains(key)) type.round(world(), value);
      queue_.changed.push_back(key);
    }
    Written& written = written_.emplace_back(Written{key});
    if (timing_ != Timing::OnTime) codec.to_row(value, written.before);
    return value;
  }

  [[nodiscard]] const void* read(Entity entity, const StateType& type) const override {
    return type.find(world(), entity);
  }

  void note_spawn(Entity spawned, std::uint32_t /*kind*/) override {
    const auto* connection = input_ != nullptr ? world().find<Connection>(input_->sender) : nullptr;
    if (connection == nullptr) return;
    world().add<Spawned>(spawned);
    world().emit(spawned, SpawnOrigin{runner_.controls_, input_->stamp.tick, spawn_count_++}, only_to(*connection));
  }

  void note_side_effect() override { has_side_effect_ = true; }

  void finish() {
    if (timing_ == Timing::OnTime) return;
    for (Written& written : written_) {
      const StateCodec& codec = runner_.codecs_.of(written.key.second);
      void* const value = codec.type().write(world(), written.key.first);
      if (value == nullptr) continue;
      if (written.key.second == component_id<Position>) {
        // An idle step has used this tick's movement.
        if (timing_ != Timing::Idle) codec.from_row(written.before.view(), value);
      } else if (timing_ != Timing::Late) {
        Undo& undo = queue_.undo.try_emplace(written.key, written.before, written.before).first->second;
        codec.to_row(value, undo.after);
      }
    }
    if (timing_ == Timing::Late) return;
    // A side effect cannot be undone, so the state that paid for it must stand too.
    if (has_side_effect_) return end_undo(queue_);
    ++queue_.undoable_steps;
    if (++queue_.steps_since_checkpoint < queue_.pacer.max_late()) return;
    for (auto& [key, undo] : queue_.undo) undo.before = std::exchange(undo.checkpoint, undo.after);
    queue_.undoable_steps = std::exchange(queue_.steps_since_checkpoint, 0);
  }

 private:
  struct Written {
    StateKey key;
    Row before{};
  };

  InputRunner& runner_;
  Queue& queue_;
  const Waiting* input_;
  Timing timing_;
  std::vector<Written> written_;
  std::uint32_t spawn_count_ = 0;
  bool has_side_effect_ = false;
};

InputRunner::InputRunner(Server& server, std::uint32_t controls, std::vector<const StateType*> state, Step step,
                         const InputOptions& options)
    : server_(server),
      world_(server.world()),
      controls_(controls),
      state_(std::move(state)),
      step_(std::move(step)),
      options_(options),
      tick_(server.scene().loop().frame_duration()),
      codecs_(world_) {
  InputPacer::check(options);
}

void InputRunner::apply(Entity entity, Queue& queue) {
  const InputPacer::Plan plan = queue.pacer.next_tick(queue.inputs.size(), count_overdue(queue), queue.undoable_steps);
  if (plan.idle + plan.late + plan.revoked != 0) keep_outside_writes(queue);
  for (std::size_t step = 0; step < plan.dropped; ++step) take_input(entity, queue, std::nullopt);
  if (plan.late + plan.revoked != 0) take_late_inputs(entity, queue, plan);
  if (plan.idle != 0 && !std::exchange(queue.has_told_of_idling, true) && queue.told)
    queue.answers.emplace_back(queue.told, InputsApplied{.component = controls_, .idle = true});
  for (std::size_t step = 0; step < plan.idle; ++step) run_step(entity, queue, nullptr, Timing::Idle);
  for (std::size_t step = 0; step < plan.applied; ++step) {
    queue.usual_age = age_of(queue.inputs.front());
    take_input(entity, queue, Timing::OnTime);
  }
  if (plan.applied != 0) end_undo(queue);
}

// The view tick is the client's word, but an input gains nothing by being late.
std::size_t InputRunner::count_overdue(const Queue& queue) {
  const auto is_overdue = [&queue](const Waiting& input) {
    return input.sender == queue.told && age_of(input) > queue.usual_age + queue.pacer.max_catch_up();
  };
  return static_cast<std::size_t>(std::ranges::find_if_not(queue.inputs, is_overdue) - queue.inputs.begin());
}

void InputRunner::end_undo(Queue& queue) {
  queue.undo.clear();
  queue.undoable_steps = queue.steps_since_checkpoint = 0;
}

bool InputRunner::is_ours(Entity entity) const {
  return world_.alive(entity) &&
         std::ranges::all_of(state_, [&](const StateType* type) { return type->has_authority(world_, entity); });
}

bool InputRunner::run_step(Entity entity, Queue& queue, const Waiting* input, Timing timing) {
  if (!is_ours(entity)) return false;
  if (input != nullptr && std::exchange(queue.told, input->sender) != input->sender) {
    queue.told_state.clear();
    queue.changed.clear();
  }
  Context context(*this, queue, input, timing);
  for (const StateType* type : state_) context.write(entity, *type);
  context.follow_parent(entity, state_);
  if (input != nullptr) {
    const auto ticks = static_cast<double>(server_.server_tick() - input->arrived_at);
    world_.add(world_.connection(), RunningInput{input->sender, ticks * tick_});
  }
  run_then(
      [&] {
        step_({context, entity, tick_, InputStep::Run::OnServer}, input != nullptr ? input->input.get() : nullptr);
      },
      [this] { world_.remove<RunningInput>(world_.connection()); });
  context.follow_parent(entity, state_);
  context.finish();
  return true;
}

void InputRunner::take_input(Entity entity, Queue& queue, std::optional<Timing> timing) {
  const Waiting input = std::move(queue.inputs.front());
  queue.inputs.pop_front();
  const bool has_run = timing && run_step(entity, queue, &input, *timing);
  const bool is_late = timing == Timing::Late;
  queue.has_told_of_idling = false;

  auto& answers = queue.answers;
  const bool is_same_sender = !answers.empty() && answers.back().first == input.sender;
  InputsApplied* last = is_same_sender ? &answers.back().second : nullptr;
  if (last == nullptr || (last->count != 0 && (!has_run || last->late != is_late)))
    last = &answers.emplace_back(input.sender, InputsApplied{controls_}).second;
  // A client that controls several entities skips numbers.
  if (has_run) last->count += last->count == 0 ? 1 : input.stamp.tick - last->tick;
  last->tick = input.stamp.tick;
  last->late = has_run && is_late;
}

// The inputs run on the state from before the idle steps, so that ammunition and reload times come out as the client
// predicted them. The idle steps that they do not replace then run again.
void InputRunner::take_late_inputs(Entity entity, Queue& queue, const InputPacer::Plan& plan) {
  for (const auto& [key, undo] : queue.undo) {
    const StateCodec& codec = codecs_.of(key.second);
    if (void* value = codec.type().write(world_, key.first)) codec.from_row(undo.before.view(), value);
  }
  const std::size_t undone = queue.undoable_steps;
  end_undo(queue);
  for (std::size_t step = 0; step < plan.late; ++step) take_input(entity, queue, Timing::Late);
  for (std::size_t step = plan.late + plan.revoked; step < undone; ++step)
    run_step(entity, queue, nullptr, Timing::RepeatedIdle);
}

/// A field that another system has written since the last idle step is not undone.
void InputRunner::keep_outside_writes(Queue& queue) const {
  const auto keep = [](const auto& now, const auto& after, auto& before) {
    for (std::size_t index = 0; index < now.size(); ++index) {
      if (now[index] != after[index]) before[index] = now[index];
    }
  };
  for (auto& [key, undo] : queue.undo) {
    const StateCodec& codec = codecs_.of(key.second);
    const void* value = codec.type().find(world_, key.first);
    if (value == nullptr) continue;
    Row now;
    codec.to_row(value, now);
    for (Row* earlier : {&undo.before, &undo.checkpoint}) {
      keep(now.columns, undo.after.columns, earlier->columns);
      keep(now.blobs, undo.after.blobs, earlier->blobs);
    }
    undo.after = std::move(now);
  }
}

// An acknowledgement is an event because an event flushes its entity's state, whatever the client's budget and rate
// caps. So each other entity that the inputs changed gets one too.
void InputRunner::acknowledge(Entity entity, Queue& queue) {
  std::map<Entity, InputsApplied> states;
  std::map<StateKey, std::string> told_state;
  Row row;
  for (const StateKey& key : queue.changed) {
    const StateCodec& codec = codecs_.of(key.second);
    const void* value = world_.alive(key.first) ? codec.type().find(world_, key.first) : nullptr;
    std::string& unrounded = told_state[key];
    if (value == nullptr ||
        !ServerAccess::processor(server_).may_read(queue.told, world_.id_of(key.first).value, key.second))
      continue;
    codec.to_row(value, row);
    unrounded = codec.encode_unrounded(row.view());
    InputsApplied& state = states.try_emplace(key.first, InputsApplied{controls_}).first->second;
    const auto old = queue.told_state.find(key);
    if (old == queue.told_state.end() || old->second != unrounded) state.unrounded[key.second] = unrounded;
  }
  if (!queue.changed.empty()) queue.told_state = std::move(told_state);

  if (!queue.answers.empty() && queue.answers.back().first == queue.told && states.contains(entity))
    queue.answers.back().second.unrounded = std::move(states.extract(entity).mapped().unrounded);
  for (const auto& [other, state] : states) send(other, queue.told, state);
  for (const auto& [sender, answer] : queue.answers) send(entity, sender, answer);
  queue.changed.clear();
  queue.answers.clear();
}

void InputRunner::send(Entity entity, Entity connection, const InputsApplied& answer) const {
  const auto* client = world_.find<Connection>(connection);
  if (client == nullptr || !world_.alive(entity)) return;
  if (!world_.has<Steered>(entity)) world_.add<Steered>(entity);
  if (world_.has_authority<Steered>(entity)) world_.emit(entity, answer, only_to(*client));
}

}  // namespace mayfly::detail
