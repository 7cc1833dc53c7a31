#pragma once

#include <cmath>
#include <functional>
#include <limits>

#include "mayfly/schema/reflect.h"

// Arithmetic on any generated type. It applies to singular float and double fields, including those of nested messages.
// Angle and Quat take the shortest arc. Other members, and values that are not finite, are unchanged.
namespace mayfly {
namespace detail {

void shift(const MessageTable& table, void* value, const void* from, const void* to, double amount);
double squared_distance(const MessageTable& table, const void* from, const void* to);

}  // namespace detail

/// Returns `value + amount * (to - from)`.
template <Message T>
T shifted(T value, const T& from, const T& to, double amount = 1) {
  detail::shift(detail::Reflect<T>::table(), &value, &from, &to, amount);
  return value;
}

/// Interpolates from `from` at 0 to `to` at 1, and extrapolates linearly beyond. Members that are not floats switch at
/// 1.
template <Message T>
T blend(const T& from, const T& to, double fraction) {
  return fraction < 1 ? shifted(from, from, to, fraction) : shifted(to, from, to, fraction - 1);
}

/// The Euclidean distance over all float members except rotations.
template <Message T>
double distance_between(const T& from, const T& to) {
  return std::sqrt(detail::squared_distance(detail::Reflect<T>::table(), &from, &to));
}

/// Decides which changes snap instead of being interpolated.
template <Message T>
struct Teleports {
  /// Snap if one update moves farther than this.
  double farther_than{std::numeric_limits<double>::infinity()};
  /// Snap if this returns true, for example because a counter in the component has changed.
  std::function<bool(const T& from, const T& to)> when{};

  [[nodiscard]] bool includes(const T& from, const T& to) const {
    return (std::isfinite(farther_than) && distance_between(from, to) > farther_than) || (when && when(from, to));
  }
};

}  // namespace mayfly
