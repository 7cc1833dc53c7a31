#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "model.h"

namespace mayfly::detail {

inline constexpr double max_precision = 1e9;

constexpr bool is_valid_precision(double precision) { return precision > 0 && precision <= max_precision; }

/// Converts between the values of a column that has a precision and their number of steps. It is inline and calls no
/// maths library for ordinary values, since it runs for every coordinate of every moving entity.
class Quantiser {
 public:
  /// A double counts every integer up to here, and the difference of two counts is far from overflowing.
  static constexpr std::int64_t max_steps = std::int64_t{1} << 52;

  Quantiser() = default;
  explicit Quantiser(const Column& column);

  /// The nearest step, with halves away from zero. NaN gives 0, and the count stops at max_steps.
  [[nodiscard]] std::int64_t quantise(double value) const {
    // Back to a float, or a fine precision would give a count that no angle has, which is_valid() refuses.
    if (wraps_ && std::abs(value) > half_turn) value = static_cast<float>(wrap(value));
    const double steps = value / precision_;
    if (std::abs(steps) < static_cast<double>(max_steps)) [[likely]] {
      return nearest(steps);
    }
    if (std::isnan(steps)) return 0;
    return steps < 0 ? -max_steps : max_steps;
  }

  /// If any `Real` quantises to `steps`, the result does. So a value that is read and written back has not changed.
  template <class Real>
  [[nodiscard]] Real dequantise(std::int64_t steps) const {
    const auto count = static_cast<double>(steps);
    double value = steps_per_unit_ != 0 ? count / steps_per_unit_ : count * precision_;
    if (wraps_) value = std::clamp(value, -half_turn, half_turn);
    if (std::abs(count) < safe_steps_) [[likely]] {
      return static_cast<Real>(value);
    }
    // On a copy, so that a loop can keep this one in registers.
    return Quantiser(*this).settle(static_cast<Real>(value), steps);
  }

 private:
  /// An angle is a float, and the float nearest to pi is a little above it.
  static constexpr double half_turn = std::numbers::pi_v<float>;
  static constexpr double turn = 2 * std::numbers::pi;

  static std::int64_t nearest(double value) {
    const auto whole = static_cast<std::int64_t>(value);
    return whole + static_cast<std::int64_t>(2 * (value - static_cast<double>(whole)));
  }

  static double wrap(double radians) {
    constexpr double accurate_below = 1e6;
    if (std::abs(radians) >= accurate_below) return std::remainder(radians, turn);
    return radians - (turn * static_cast<double>(nearest(radians / turn)));
  }

  /// Where steps are about as fine as the type itself, rounding can land on a neighbour of the value that is wanted.
  template <class Real>
  [[nodiscard]] Real settle(Real estimate, std::int64_t steps) const;

  double precision_ = 1;
  /// 35 / 100.0 is 0.35, and 35 * 0.01 is not. It is 0 where multiplying is the better way.
  double steps_per_unit_ = 0;
  /// Below this count, rounding errors are too small to reach another step.
  double safe_steps_ = 0;
  bool wraps_ = false;
};

}  // namespace mayfly::detail
