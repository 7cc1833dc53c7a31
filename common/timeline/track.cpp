#include "mayfly/timeline/track.h"

#include <cmath>

#include "base/median.h"

namespace mayfly::detail {
namespace {

// In ticks.
constexpr double longest_gap_in_motion = 30;
constexpr double unevenness = 2;

/// A small lag hides a writer's jitter, which will come again. A large one is given up as soon as it is not needed.
double faded(double lag, double ticks) {
  constexpr double small = unevenness + 1;
  const double large_part = std::max(lag - small, 0.0);
  return lag - large_part * (1 - std::pow(0.98, ticks)) - 0.005 * ticks;
}

}  // namespace

ChangeTiming::Span ChangeTiming::place(std::uint64_t tick) {
  const auto now = static_cast<double>(tick);
  const auto gap = static_cast<double>(tick - std::exchange(tick_, tick));
  const double median = median_of(gaps_[0], gaps_[1], gap);
  gaps_ = {gaps_[1], gap};

  const double usual = median <= longest_gap_in_motion ? median : 1;
  const bool is_motion = gap <= usual + unevenness;
  const double length = is_motion ? gap : usual;
  if (lag_ != 0 || length > 1) lag_ = std::max(faded(lag_, gap), length > 1 ? length : 0);

  const double end = now + lag_;
  // Whoever draws it cannot have known of the change before its tick began.
  const double start = std::max({shown_at_, now - 1, is_motion ? 0 : end - length});
  shown_at_ = end;
  return {start, end};
}

double ChangeTiming::place_without_motion(std::uint64_t tick) {
  tick_ = tick;
  return shown_at_ = std::max(shown_at_, static_cast<double>(tick));
}

}  // namespace mayfly::detail
