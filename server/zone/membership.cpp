#include "membership.h"

#include <utility>

namespace mayfly::detail {

void Membership::poll() {
  if (is_busy_ || (!must_recover_ && clock_->now() < next_beat_)) return;
  is_busy_ = true;
  std::exchange(must_recover_, false) ? recover() : beat();
}

// The work captures no `this`, since it may outlive the server. What it posts is dropped once the inbox is closed.
void Membership::beat() {
  using Microseconds = std::chrono::duration<double, std::micro>;
  next_beat_ = clock_->now() + period;
  Report report = hooks_.report();
  if (Microseconds(last_beat_us_ - last_gap_us_) > WorldTables::hang_limit) report.judges_at_us = last_beat_us_;
  const auto state = std::make_shared<WorldState>();
  const auto finish = [this, state](bool has_succeeded) {
    is_busy_ = false;
    if (!has_succeeded) return;
    if (Microseconds(state->now_us - std::exchange(last_beat_us_, state->now_us)) > 4 * period)
      last_gap_us_ = last_beat_us_;
    hooks_.on_state(std::move(*state));
  };
  store_->submit(
      [state, report = std::move(report), &store = *store_, clock = clock_](StoreTables& tables) {
        *state = WorldTables(tables, store).beat(report, *clock);
      },
      [inbox = inbox_, finish](const Result<>& outcome) { inbox->post(std::bind_front(finish, outcome.has_value())); });
}

void Membership::recover() {
  RecoveryOrder order = hooks_.order_recovery();
  order.attempt = ++attempts_;
  // The next heartbeat brings the entities, or shows that this must be tried again.
  const auto finish = [this](bool has_succeeded) {
    is_busy_ = false;
    if (has_succeeded) beat_soon();
  };
  store_->submit(
      [order = std::move(order), &store = *store_, model = model_](StoreTables& tables) {
        recover_entities(tables, store, *model, order);
      },
      [inbox = inbox_, finish](const Result<>& outcome) { inbox->post(std::bind_front(finish, outcome.has_value())); });
}

}  // namespace mayfly::detail
