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
  const TimePoint now = clock_->now();
  next_beat_ = now + period;
  if (now - last_success_ > 4 * period) in_touch_since_ = now;
  Report report = hooks_.report();
  report.may_judge = now - in_touch_since_ > WorldTables::hang_limit;
  const auto state = std::make_shared<WorldState>();
  const auto finish = [this, state](bool has_succeeded) {
    is_busy_ = false;
    if (!has_succeeded) return;
    last_success_ = clock_->now();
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
