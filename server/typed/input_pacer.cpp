#include "mayfly/inputs/input_pacer.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mayfly::detail {
namespace {

constexpr Seconds longest_input_wait{60};
constexpr Seconds surplus_review_period{2};
/// More steps in one tick would look like a jump to other players.
constexpr std::size_t max_steps_per_tick = 3;
/// The fraction of each tick that adds no debt. Otherwise inputs that were never sent, as during a handover, would
/// shorten the wait permanently.
constexpr double debt_decay_per_tick = 0.02;

std::size_t in_ticks(Seconds time, Seconds tick) { return static_cast<std::size_t>(std::ceil(time / tick)); }

}  // namespace

void InputPacer::check(const InputOptions& options) {
  const auto is_within = [](auto value, auto most) { return value >= decltype(value){} && value <= most; };
  if (!is_within(options.max_buffer.count(), longest_input_wait.count()) ||
      !is_within(options.max_catch_up.count(), longest_input_wait.count()) ||
      !is_within(options.max_late.count(), longest_input_wait.count())) {
    misuse({"max_buffer, max_catch_up and max_late must be from 0 to 60 seconds"});
  }
  if (!is_within(options.clock_tolerance, 1.0)) misuse({"clock_tolerance must be from 0 to 1"});
}

InputPacer::InputPacer(const InputOptions& options, Seconds tick)
    : credit_per_tick_(1 + options.clock_tolerance),
      max_catch_up_ticks_(static_cast<double>(in_ticks(options.max_catch_up, tick))),
      max_buffer_(in_ticks(options.max_buffer, tick)),
      max_late_(in_ticks(options.max_late, tick)),
      review_period_(in_ticks(surplus_review_period, tick)) {}

InputPacer::Plan InputPacer::next_tick(std::size_t waiting, std::size_t overdue, std::size_t replaceable) {
  credit_ = std::min(credit_ + credit_per_tick_, max_catch_up_ticks_ + 2);
  debt_ += 1 - debt_decay_per_tick;
  const auto affordable = static_cast<std::size_t>(credit_);
  replaceable = std::min(replaceable, max_late_);
  // Applying these on time would end the undo, and the rest of their backlog may be a round trip behind them.
  Plan plan{.late = std::min(overdue, replaceable)};
  const std::size_t all_waiting = std::exchange(waiting, waiting - plan.late);
  // After an underrun, wait one extra tick to build a buffer, so that the same delay does not stall the entity again.
  const bool is_refilling = std::exchange(had_underrun_, waiting == 0) && waiting == 1 && max_buffer_ != 0;
  is_idle_ = waiting == 0 && (is_idle_ || debt_ > max_catch_up_ticks_);
  if (waiting == 0) {
    if (is_idle_) plan.idle = debt_ >= 2 && affordable >= 2 ? 2 : 1;
    surplus_ = 0;
  } else if (!is_refilling) {
    share_out(waiting, affordable, replaceable - plan.late, plan);
  }
  // The client has run no idle step, so one that stayed would put its timers a tick behind the server's.
  if (plan.applied != 0 && all_waiting > replaceable) plan.revoked = replaceable - plan.late;
  const auto steps = static_cast<double>(plan.idle + plan.applied);
  credit_ -= steps;
  debt_ += static_cast<double>(plan.revoked);
  debt_ = std::max(debt_ - steps, 0.0);
  review_surplus(all_waiting - plan.dropped - plan.late - plan.applied);
  return plan;
}

std::array<double, 7> InputPacer::save() const {
  const auto real = [](auto number) { return static_cast<double>(number); };
  return {credit_,       debt_, real(is_idle_), real(had_underrun_), real(ticks_since_review_), real(fewest_left_),
          real(surplus_)};
}

void InputPacer::restore(const std::array<double, 7>& state) {
  const auto [credit, debt, is_idle, had_underrun, ticks_since_review, fewest_left, surplus] = state;
  credit_ = credit;
  debt_ = debt;
  is_idle_ = is_idle != 0;
  had_underrun_ = had_underrun != 0;
  ticks_since_review_ = static_cast<std::size_t>(ticks_since_review);
  fewest_left_ = static_cast<std::size_t>(fewest_left);
  surplus_ = static_cast<std::size_t>(surplus);
}

void InputPacer::share_out(std::size_t waiting, std::size_t affordable, std::size_t replaceable, Plan& plan) {
  if (waiting > affordable + max_buffer_) {
    const std::size_t late = std::min(replaceable, waiting - affordable - std::min<std::size_t>(max_buffer_, 1));
    plan.late += late;
    waiting -= late;
    plan.dropped = waiting - std::min(waiting, affordable + max_buffer_);
  }
  const std::size_t kept = waiting - plan.dropped;
  plan.applied =
      std::clamp<std::size_t>(kept - std::min(kept, max_buffer_), 1, std::min(affordable, max_steps_per_tick));
  if (surplus_ != 0 && plan.applied < std::min(kept, affordable)) {
    --surplus_;
    ++plan.applied;
  }
}

void InputPacer::review_surplus(std::size_t left) {
  fewest_left_ = ticks_since_review_ == 0 ? left : std::min(fewest_left_, left);
  if (++ticks_since_review_ < review_period_) return;
  ticks_since_review_ = 0;
  // Keep one input buffered, in case of a delay slightly longer than the recent ones.
  surplus_ = fewest_left_ - std::min<std::size_t>(fewest_left_, 1);
}

}  // namespace mayfly::detail
