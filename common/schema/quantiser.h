#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "model.h"

namespace mayfly::detail {

inline constexpr double max_precision = 1e9;

constexpr bool is_valid_precision(double precision) { return precision > 0 && precision <= max_precision; }

/// Converts between a column's real values and integer steps of its precision. It runs for every coordinate of every
/// moving entity, so it is inline and avoids the maths library for ordinary values.
class Quantiser {
 public:
  /// A double holds every integer up to this exactly, and the difference of two counts cannot overflow.
  static constexpr std::int64_t max_steps = std::int64_t{1} << 52;

  Quantiser() = default;
  explicit Quantiser(const Column& column);

  /// Rounds to the nearest step, with halves away from zero. NaN gives 0, and the result is clamped to +/-max_steps.
  [[nodiscard]] std::int64_t quantise(double value) const {
    // Round to float, or a fine precision could give a count that no float angle has, which is_valid() rejects.
    if (wraps_ && std::abs(value) > half_turn) value = static_cast<float>(wrap(value));
    const double steps = value / precision_;
    if (std::abs(steps) < static_cast<double>(max_steps)) [[likely]] {
      return nearest(steps);
    }
    if (std::isnan(steps)) return 0;
    return steps < 0 ? -max_steps : max_steps;
  }

  /// The result quantises back to `steps`, if any `Real` does. So reading a value and writing it back changes nothing.
  template <class Real>
  [[nodiscard]] Real dequantise(std::int64_t steps) const {
    const auto count = static_cast<double>(steps);
    double value = steps_per_unit_ != 0 ? count / steps_per_unit_ : count * precision_;
    if (wraps_) value = std::clamp(value, -half_turn, half_turn);
    if (std::abs(count) < safe_steps_) [[likely]] {
      return static_cast<Real>(value);
    }
    // Call on a copy, so that `this` does not escape and a loop can keep the members in registers.
    return Quantiser(*this).settle(static_cast<Real>(value), steps);
  }

  /// Aligned for vector instructions.
  template <class T>
  struct alignas(64) Batch : std::array<T, 64> {};

  // The same results for a whole batch, in vector instructions. They return false, leaving the output undefined, if any
  // value needs more than plain arithmetic.

  [[nodiscard]] bool quantise(const Batch<double>& values, Batch<std::int64_t>& steps) const;
  [[nodiscard]] bool dequantise(const Batch<std::int64_t>& steps, Batch<double>& values) const;

 private:
  /// An angle is a float, and the float nearest to pi is slightly larger than pi.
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

  /// Corrects an estimate that rounding has moved to an adjacent value, as when steps are near the type's own
  /// precision.
  template <class Real>
  [[nodiscard]] Real settle(Real estimate, std::int64_t steps) const;

  double precision_ = 1;
  /// Dividing by this is more exact: 35 / 100.0 is 0.35, but 35 * 0.01 is not. 0 means multiply by precision_ instead.
  double steps_per_unit_ = 0;
  /// Below this count, rounding errors are too small to reach another step.
  double safe_steps_ = 0;
  bool wraps_ = false;
};

}  // namespace mayfly::detail
