#include "mayfly/latency/predictor.h"

#include <algorithm>
#include <utility>

#include "mayfly/standard.mayfly.h"

namespace mayfly::detail {

Predictor::Part* Predictor::State::find(Key key) {
  const auto part = std::ranges::find(parts, key, &Part::key);
  return part != parts.end() ? &*part : nullptr;
}

Predictor::Part& Predictor::State::add(Key key, const RowBlender& blender, const Row& servers) {
  return parts.emplace_back(Part{key, &blender, servers, servers, servers});
}

void Predictor::begin_frame(Seconds dt) {
  // Without slack, rounding would sometimes give no input to a frame exactly one tick long.
  constexpr Seconds slack{1e-6};
  dt_ = dt;
  inputs_due_ = 0;
  for (ahead_ -= dt; ahead_ < -slack; ahead_ += clock_.tick_duration()) ++inputs_due_;
}

RowView Predictor::smoothed(const Part& part) {
  result_ = part.current;
  part.blender->shift(result_, part.current.view(), part.previous.view(), ahead_ / clock_.tick_duration());
  part.error.apply(*part.blender, result_);
  return result_.view();
}

Predictor::Update::Update(Predictor& predictor, State& state, bool has_authority, Game& game)
    : predictor_(predictor),
      state_(state),
      game_(game),
      has_authority_(has_authority),
      inputs_left_(predictor.inputs_due_) {
  for (Part& part : state_.parts) part.teleported = false;
  is_replaying_ = reconcile();
  if (!is_replaying_) return;
  wrong_rows_.reserve(state_.parts.size());
  for (Part& part : state_.parts) wrong_rows_.push_back(std::exchange(part.current, part.expected));
}

std::optional<Predictor::Task> Predictor::Update::next() {
  using enum Task::Kind;
  const std::optional<Task> done = std::exchange(task_, std::nullopt);
  if (done && done->kind == SendInput) {
    state_.last_input = new_input_.number;
    return task_ = Task{Step, &state_.unacknowledged.emplace_back(std::move(new_input_))};
  }
  if (done && done->kind != SendEmptyInput) keep_results(*done->input);
  if (done && done->kind == Step) find_teleports();

  if (is_replaying_ && replayed_ < state_.unacknowledged.size())
    return task_ = Task{Replay, &state_.unacknowledged[replayed_++]};
  if (std::exchange(is_replaying_, false)) finish_replay();
  for (; inputs_left_ > 0 && !task_; --inputs_left_) {
    for (Part& part : state_.parts) part.previous = part.current;
    if (has_authority_) task_ = take_input();
  }
  return task_;
}

bool Predictor::Update::finish() {
  const Options& options = predictor_.options_;
  for (Part& part : state_.parts) part.error.fade(predictor_.dt_, options.smoothing);

  // After a handover, keep predicting until the server catches up. Otherwise the entity would visibly jump back.
  state_.without_authority = has_authority_ ? Seconds{} : state_.without_authority + predictor_.dt_;
  return has_authority_ || (!state_.unacknowledged.empty() && state_.without_authority < options.max_lead);
}

bool Predictor::Update::reconcile() {
  const bool is_waiting = !state_.unacknowledged.empty();
  const std::uint64_t oldest = is_waiting ? state_.unacknowledged.front().number : state_.last_input;
  Row& servers = predictor_.result_;
  bool differs = false;
  bool is_misprediction = false;
  std::erase_if(state_.parts, [&](Part& part) {
    if (part.last_input < oldest || !game_.read(part.key, servers)) {
      game_.release(part.key);
      return true;
    }
    // The unacknowledged inputs will run on the state from before the server's idle steps.
    if (state_.is_server_idle && is_waiting && part.key.component != Reflect<Position>::component_id) return false;
    const Row& expected = is_waiting ? part.expected : part.current;
    differs = differs || expected != servers;
    is_misprediction =
        is_misprediction || (expected != servers && game_.is_misprediction(part.key, expected.view(), servers.view()));
    part.expected = servers;
    return false;
  });
  if (is_misprediction) {
    ++predictor_.corrections_;
    ++state_.corrections_since_sending;
  }
  return differs;
}

void Predictor::Update::finish_replay() {
  for (std::size_t index = 0; index < state_.parts.size(); ++index) {
    Part& part = state_.parts[index];
    Row previous = part.current;
    if (index < wrong_rows_.size()) {
      const RowBlender& blender = *part.blender;
      const RowView wrong = wrong_rows_[index].view();
      const RowView right = part.current.view();
      const RowTeleports* teleports = game_.teleports(part.key);
      part.teleported = blender.distance(wrong, right) > predictor_.options_.snap_distance ||
                        (teleports != nullptr && teleports->includes(blender, wrong, right));
      part.teleported ? part.error.clear() : part.error.absorb(blender, wrong, right);
      blender.shift(previous, wrong, part.previous.view());
    }
    part.previous = std::move(previous);
  }
}

std::optional<Predictor::Task> Predictor::Update::take_input() {
  constexpr Seconds reminder_period{0.25};
  const Seconds tick = predictor_.clock_.tick_duration();
  state_.since_sending += tick;
  const bool may_lead = static_cast<double>(state_.unacknowledged.size()) * tick < predictor_.options_.max_lead;
  // The server may have ignored the pending inputs. Send an empty one periodically, whose acknowledgement clears them.
  if (!may_lead && state_.since_sending < reminder_period) return std::nullopt;

  state_.since_sending = {};
  new_input_ = {++predictor_.last_input_, {}, std::exchange(state_.corrections_since_sending, 0)};
  return Task{may_lead ? Task::Kind::SendInput : Task::Kind::SendEmptyInput, &new_input_};
}

void Predictor::Update::keep_results(Input& input) const {
  input.results.clear();
  for (const Part& part : state_.parts) {
    if (part.last_input == input.number) input.results.emplace_back(part.key, part.current);
  }
}

void Predictor::Update::find_teleports() {
  const RowTeleports by_distance{predictor_.options_.snap_distance};
  for (Part& part : state_.parts) {
    const RowTeleports* teleports = game_.teleports(part.key);
    if (!(teleports != nullptr ? *teleports : by_distance)
             .includes(*part.blender, part.previous.view(), part.current.view()))
      continue;
    part.previous = part.current;
    part.error.clear();
    part.teleported = true;
  }
}

}  // namespace mayfly::detail
