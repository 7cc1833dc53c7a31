#include "clock_estimator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/median.h"

namespace mayfly::detail {
namespace {

constexpr std::size_t remembered_leads = 256;
/// Until this many ticks have measured the jitter, the view is delayed by up to `early_margin` more.
constexpr double trusted_lead_count = 50;
constexpr double early_margin = 0.04;
constexpr double longest_delay = 0.5;

/// The view is reset if it gets this far past the newest tick, as when the server was paused.
constexpr double max_ahead = 0.1;
constexpr double max_behind = 2 * longest_delay;
/// The backlog after a hitch may arrive over several frames, and only the last part shows the server's current tick.
constexpr double settling_time = 0.25;

// Running out of updates is more visible than extra delay, so the view slows down faster than it catches up.
constexpr double max_slowdown = 0.1;
constexpr double seconds_to_slow = 0.2;
constexpr double seconds_to_catch_up = 2;

}  // namespace

void RoundTrip::add(Duration sample) {
  if (!latest_) {
    latest_ = {sample, sample, sample};
    value_ = sample;
  }
  // The median filters out an echo that was delayed by a paused game.
  auto& [oldest, middle, newest] = *latest_ = {(*latest_)[1], (*latest_)[2], sample};
  value_ += (median_of(oldest, middle, newest) - value_) / 4;
}

void ClockEstimator::begin_frame(Seconds dt, const ArrivedTicks& arrivals, Seconds tick_duration, Seconds round_trip) {
  tick_ = tick_duration.count();
  round_trip_ = round_trip;
  has_jumped_ = arrivals.is_seek;
  newest_tick_ = arrivals.newest;
  local_ += dt.count();
  const bool starts_afresh = arrivals.is_seek || arrivals.is_new_connection;
  if (starts_afresh) lead_count_ = 0;

  if (arrivals.first == 0 && lead_count_ == 0) {
    view_before_ = view_after_ = floor_ = newest_ = time_of(arrivals.newest);
  } else {
    if (starts_afresh) newest_ = view_after_ = 0;
    view_before_ = view_after_;
    view_after_ += dt.count();
    if (arrivals.first != 0) note(arrivals, dt.count());
    const double error = local_ + wanted_offset_ - view_after_;
    const double rate = std::max(error / (error < 0 ? seconds_to_slow : seconds_to_catch_up), -max_slowdown);
    view_after_ += std::clamp(rate * dt.count(), -std::abs(error), std::abs(error));
  }
  if (starts_afresh) draw(0);
}

void ClockEstimator::draw(double alpha) { drawn_ = std::max(std::lerp(view_before_, view_after_, alpha), floor_); }

double ClockEstimator::present_tick() const {
  return (lead_count_ == 0 ? newest_ : local_ + arrival_offset_ + round_trip_.count() / 2) / tick_;
}

Seconds ClockEstimator::delay() const { return Seconds{lead_count_ == 0 ? 0 : local_ + arrival_offset_ - view_after_}; }

void ClockEstimator::note(const ArrivedTicks& arrivals, double dt) {
  const double known_before = std::exchange(newest_, time_of(arrivals.newest));
  const bool is_lost = view_before_ > newest_ + max_ahead || view_after_ < newest_ - max_behind - 2 * tick_;
  const bool started_from_backlog = local_ < settling_until_ && newest_ - local_ > arrival_offset_ + tick_;
  if (std::exchange(must_resynchronize_, false) || is_lost) {
    settling_until_ = local_ + settling_time;
    lead_count_ = 0;
  }
  if (started_from_backlog) lead_count_ = 0;
  const bool is_first = lead_count_ == 0;

  // When starting from a backlog, only its newest tick is meaningful.
  const double lead = time_of((is_first ? arrivals.newest : arrivals.first) - 1) - (local_ - dt);
  leads_.resize(std::min(lead_count_ + 1, remembered_leads));
  leads_[lead_count_++ % remembered_leads] = lead;
  arrival_offset_ += (newest_ - local_ - arrival_offset_) / static_cast<double>(std::min<std::size_t>(lead_count_, 32));
  wanted_offset_ = safe_offset();
  if (!is_first) return;
  floor_ = std::min(view_before_, known_before);
  view_after_ = local_ + wanted_offset_;
  view_before_ = view_after_ - dt;
}

double ClockEstimator::safe_offset() const {
  // Ignore the worst sample, and the late ones next to it, so that a single stall or hitch does not add delay for
  // seconds.
  const std::size_t count = leads_.size();
  const auto worst = static_cast<std::size_t>(std::ranges::min_element(leads_) - leads_.begin());
  const double late = arrival_offset_ - 2 * tick_;
  const auto run_from_worst = [&](std::size_t stride) {
    std::size_t length = 0;
    while (length < count / 8 && leads_[(worst + (length + 1) * stride) % count] < late) ++length;
    return length;
  };
  const std::size_t after = run_from_worst(1);
  const std::size_t before = run_from_worst(count - 1);
  double lead = std::ranges::max(leads_);
  for (std::size_t next = after + 1; next + before < count; ++next)
    lead = std::min(lead, leads_[(worst + next) % count]);
  const double doubt = std::max(1 - static_cast<double>(lead_count_) / trusted_lead_count, 0.0);
  return std::max(lead - tick_ / 2 - early_margin * doubt, arrival_offset_ - longest_delay - tick_);
}

}  // namespace mayfly::detail
