#pragma once

#include <array>
#include <cmath>

// Each shift function returns `value` moved by `amount` times the change from `from` to `to`. If that would not be
// finite, it returns `value`.

namespace mayfly::detail {

/// x, y, z and w.
using Quaternion = std::array<float, 4>;

template <class Real>
double difference(Real from, Real to) {
  return static_cast<double>(to) - static_cast<double>(from);
}

/// Returns 0 if the difference is not finite.
template <class Real>
double squared_difference(Real from, Real to) {
  const double length = difference(from, to);
  return std::isfinite(length) ? length * length : 0;
}

template <class Real>
Real shift_real(Real value, Real from, Real to, double amount) {
  const auto result = static_cast<Real>(value + amount * difference(from, to));
  return std::isfinite(result) ? result : value;
}

// These take the shortest arc.
float shift_angle(float value, float from, float to, double amount);
Quaternion shift_quaternion(const Quaternion& value, const Quaternion& from, const Quaternion& to, double amount);

}  // namespace mayfly::detail
