#pragma once

#include <cmath>
#include <functional>
#include <limits>

#include "mayfly/core/time.h"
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

namespace detail {

/// What is left of the jumps that a value has made, so that they can be shown as glides.
template <Message T>
class ErrorSmoother {
 public:
  void absorb(const T& before_jump, const T& after_jump) {
    shown_ = apply(before_jump);
    actual_ = after_jump;
    weight_ = 1;
  }
  void clear() { weight_ = 0; }

  void fade(Seconds dt, Seconds time_constant) {
    constexpr double unnoticeable = 1e-3;
    if (weight_ == 0) return;
    weight_ = time_constant > Seconds::zero() ? weight_ * std::exp(-dt / time_constant) : 0;
    if (weight_ < unnoticeable) weight_ = 0;
  }

  [[nodiscard]] T apply(const T& value) const {
    return weight_ == 0 ? value : shifted(value, actual_, shown_, weight_);
  }

 private:
  T shown_{};
  T actual_{};
  double weight_ = 0;
};

}  // namespace detail
}  // namespace mayfly
