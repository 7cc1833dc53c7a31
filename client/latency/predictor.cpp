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

bool Predictor::update(State& state, bool has_authority, Game& game) {
  for (Part& part : state.parts) part.teleported = false;
  reconcile(state, game);
  for (int input = 0; input < inputs_due_; ++input) {
    for (Part& part : state.parts) part.previous = part.current;
    if (has_authority) take_input(state, game);
  }
  for (Part& part : state.parts) part.error.fade(dt_, options_.smoothing);

  // After a handover, keep predicting until the server catches up. Otherwise the entity would visibly jump back.
  state.without_authority = has_authority ? Seconds{} : state.without_authority + dt_;
  return has_authority || (!state.unacknowledged.empty() && state.without_authority < options_.max_lead);
}

RowView Predictor::smoothed(const Part& part) {
  result_ = part.current;
  part.blender->shift(result_, part.current.view(), part.previous.view(), ahead_ / clock_.tick_duration());
  part.error.apply(*part.blender, result_);
  return result_.view();
}

void Predictor::reconcile(State& state, Game& game) {
  const std::uint64_t oldest = state.unacknowledged.empty() ? state.last_input : state.unacknowledged.front().number;
  bool differs = false;
  bool is_misprediction = false;
  std::erase_if(state.parts, [&](Part& part) {
    if (part.last_input < oldest || !game.read(part.key, result_)) {
      game.release(part.key);
      return true;
    }
    // The unacknowledged inputs will run on the state from before the server's idle steps.
    if (state.is_server_idle && !state.unacknowledged.empty() && part.key.component != Reflect<Position>::component_id)
      return false;
    const Row& expected = state.unacknowledged.empty() ? part.current : part.expected;
    differs = differs || expected != result_;
    is_misprediction =
        is_misprediction || (expected != result_ && game.is_misprediction(part.key, expected.view(), result_.view()));
    part.expected = result_;
    return false;
  });
  corrections_ += is_misprediction ? 1 : 0;
  if (differs) replay(state, game);
}

void Predictor::replay(State& state, Game& game) {
  std::vector<Row> wrong_rows;
  wrong_rows.reserve(state.parts.size());
  for (Part& part : state.parts) wrong_rows.push_back(std::exchange(part.current, part.expected));
  for (Input& input : state.unacknowledged) run_step(state, input, /*is_replay=*/true, game);

  for (std::size_t index = 0; index < state.parts.size(); ++index) {
    Part& part = state.parts[index];
    Row previous = part.current;
    if (index < wrong_rows.size()) {
      const RowBlender& blender = *part.blender;
      const RowView wrong = wrong_rows[index].view();
      const RowView right = part.current.view();
      const RowTeleports* teleports = game.teleports(part.key);
      part.teleported = blender.distance(wrong, right) > options_.snap_distance ||
                        (teleports != nullptr && teleports->includes(blender, wrong, right));
      part.teleported ? part.error.clear() : part.error.absorb(blender, wrong, right);
      blender.shift(previous, wrong, part.previous.view());
    }
    part.previous = std::move(previous);
  }
}

void Predictor::run_step(State& state, Input& input, bool is_replay, Game& game) {
  game.step(input, is_replay);
  input.results.clear();
  for (const Part& part : state.parts) {
    if (part.last_input == input.number) input.results.emplace_back(part.key, part.current);
  }
}

void Predictor::take_input(State& state, Game& game) {
  constexpr Seconds reminder_period{0.25};
  state.since_sending += clock_.tick_duration();
  const bool may_lead = static_cast<double>(state.unacknowledged.size()) * clock_.tick_duration() < options_.max_lead;
  // The server may have ignored the pending inputs. Send an empty one periodically, whose acknowledgement clears them.
  if (!may_lead && state.since_sending < reminder_period) return;

  std::string input = game.send_input(++last_input_, may_lead);
  state.since_sending = {};
  if (!may_lead) return;
  state.last_input = last_input_;
  run_step(state, state.unacknowledged.emplace_back(Input{last_input_, std::move(input)}), /*is_replay=*/false, game);

  const RowTeleports by_distance{options_.snap_distance};
  for (Part& part : state.parts) {
    const RowTeleports* teleports = game.teleports(part.key);
    if (!(teleports != nullptr ? *teleports : by_distance)
             .includes(*part.blender, part.previous.view(), part.current.view()))
      continue;
    part.previous = part.current;
    part.error.clear();
    part.teleported = true;
  }
}

}  // namespace mayfly::detail
