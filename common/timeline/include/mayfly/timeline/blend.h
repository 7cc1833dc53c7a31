#pragma once

#include <cmath>
#include <functional>
#include <limits>

#include "mayfly/schema/reflect.h"

// Arithmetic on any generated type. It covers the plain floats, those of nested messages included. An Angle and a Quat
// turn the short way. Every other member, and a float that is not finite, is left as it is.
namespace mayfly {
namespace detail {

void shift(const MessageTable& table, void* value, const void* from, const void* to, double amount);
double squared_distance(const MessageTable& table, const void* from, const void* to);

}  // namespace detail

/// `value`, moved by `amount` times the way from `from` to `to`.
template <Message T>
T shifted(T value, const T& from, const T& to, double amount = 1) {
  detail::shift(detail::Reflect<T>::table(), &value, &from, &to, amount);
  return value;
}

/// `from` at 0 and `to` at 1, where the members that are not floats change too. Beyond those it goes on in a line.
template <Message T>
T blend(const T& from, const T& to, double fraction) {
  return fraction < 1 ? shifted(from, from, to, fraction) : shifted(to, from, to, fraction - 1);
}

/// Over all the floats, apart from rotations.
template <Message T>
double distance_between(const T& from, const T& to) {
  return std::sqrt(detail::squared_distance(detail::Reflect<T>::table(), &from, &to));
}

/// Tells the changes that are to snap from those that are motion.
template <Message T>
struct Teleports {
  /// In one update.
  double farther_than{std::numeric_limits<double>::infinity()};
  /// For example, when a counter in the component has changed.
  std::function<bool(const T& from, const T& to)> when{};

  [[nodiscard]] bool includes(const T& from, const T& to) const {
    return (std::isfinite(farther_than) && distance_between(from, to) > farther_than) || (when && when(from, to));
  }
};

}  // namespace mayfly
