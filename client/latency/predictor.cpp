#include "mayfly/latency/predictor.h"

#include <utility>

namespace mayfly::detail {

void Predictor::begin_frame(Seconds dt) {
  // Without slack, rounding would sometimes give no input to a frame exactly one tick long.
  constexpr Seconds slack{1e-6};
  dt_ = dt;
  inputs_due_ = 0;
  for (ahead_ -= dt; ahead_ < -slack; ahead_ += clock_.tick_duration()) ++inputs_due_;
}

void Predictor::acknowledge(State& state, std::uint64_t input) {
  for (auto& sent = state.unacknowledged; !sent.empty() && sent.front().number <= input; sent.pop_front())
    state.expected = std::move(sent.front().result);
}

bool Predictor::update(State& state, const Rows& servers, bool has_authority, Game& game) {
  reconcile(state, servers, game);
  for (int input = 0; input < inputs_due_; ++input) {
    state.previous = state.current;
    if (has_authority) take_input(state, game);
  }
  for (ErrorSmoother& error : state.errors) error.fade(dt_, options_.smoothing);

  // After a handover, keep predicting until the server catches up. Otherwise the entity would visibly jump back.
  state.without_authority = has_authority ? Seconds{} : state.without_authority + dt_;
  return has_authority || (!state.unacknowledged.empty() && state.without_authority < options_.max_lead);
}

RowView Predictor::smoothed(const State& state, std::size_t component) {
  const RowBlender& blender = blenders_[component];
  result_ = state.current[component];
  blender.shift(result_, state.current[component].view(), state.previous[component].view(),
                ahead_ / clock_.tick_duration());
  state.errors[component].apply(blender, result_);
  return result_.view();
}

void Predictor::reconcile(State& state, const Rows& servers, Game& game) {
  if (servers == (state.unacknowledged.empty() ? state.current : state.expected)) return;
  ++corrections_;
  Rows corrected = state.expected = servers;
  for (State::Input& input : state.unacknowledged) {
    game.step(input.bytes, /*is_replay=*/true, corrected);
    input.result = corrected;
  }

  for (std::size_t index = 0; index < corrected.size(); ++index) {
    const RowBlender& blender = blenders_[index];
    const RowView wrong = state.current[index].view();
    const RowView right = corrected[index].view();
    ErrorSmoother& error = state.errors[index];
    blender.distance(wrong, right) > options_.snap_distance ? error.clear() : error.absorb(blender, wrong, right);
    Row previous = corrected[index];
    blender.shift(previous, wrong, state.previous[index].view());
    state.previous[index] = std::move(previous);
  }
  state.current = std::move(corrected);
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
  game.step(input, /*is_replay=*/false, state.current);
  state.unacknowledged.push_back({last_input_, std::move(input), state.current});
}

}  // namespace mayfly::detail
