#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "mayfly/frame/system.h"
#include "mayfly/gameplay/easing.h"
#include "mayfly/timeline/blend.h"

namespace mayfly {

struct TweenOptions {
  Seconds duration{1};
  Easing easing{ease::linear};
  Seconds delay{};
};

/// Interpolates between two values: numbers, GLM vectors such as colours, or generated types.
template <class Value>
class Tween {
 public:
  Tween(Value from, Value to, TweenOptions options = {})
      : from_(std::move(from)), to_(std::move(to)), options_(options), time_(-options.delay) {}

  void advance(Seconds dt) { time_ += dt; }

  [[nodiscard]] bool done() const {
    // Without slack, rounding in the sum of dt could cost an extra frame.
    constexpr Seconds slack{1e-9};
    const Seconds left = (std::max)(options_.duration, Seconds::zero()) - time_;
    return left <= slack || std::isnan(left.count());
  }

  /// Exactly `to` once done() is true.
  [[nodiscard]] Value value() const {
    if (done()) return to_;
    if (time_ <= Seconds::zero()) return from_;
    return between(from_, to_, options_.easing(time_ / options_.duration));
  }

 private:
  template <class T>
  static T between(T from, const T& to, double share) {
    if constexpr (Message<T>) {
      return shifted(from, from, to, share);
    } else if constexpr (std::is_integral_v<T>) {
      // Some easings overshoot.
      using Range = std::numeric_limits<T>;
      const double rounded = std::round(std::lerp(from, to, share));
      if (rounded >= static_cast<double>((Range::max)())) return (Range::max)();
      return rounded > static_cast<double>((Range::min)()) ? static_cast<T>(rounded) : (Range::min)();
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(std::lerp(from, to, share));
    } else {
      for (int axis = 0; axis < T::length(); ++axis) from[axis] = between(from[axis], to[axis], share);
      return from;
    }
  }

  Value from_;
  Value to_;
  TweenOptions options_;
  Seconds time_;
};

/// Attached for one frame when an entity's last tween finishes.
struct TweensEnded {
  using lifetime = Temporary;
};

namespace detail {

struct RunningTween {
  enum class State : std::uint8_t { Running, Done, Cancelled };

  const TypeKey* component;
  std::ptrdiff_t member;
  std::function<State(World& world, Entity entity, Seconds dt)> advance;
};

void start_tween(World& world, Entity entity, RunningTween tween);

}  // namespace detail

/// Makes TweenSystem animate a component's member from its current value, replacing any tween on that member. The
/// entity must have a `T`. The tween is cancelled if `T` is removed, or if this peer loses authority over it.
template <class T, class Value>
void tween(World& world, Entity entity, Value T::* member, std::type_identity_t<Value> to, TweenOptions options = {}) {
  using State = detail::RunningTween::State;
  const T& component = world.get<T>(entity);
  const auto advance = [member, way = Tween<Value>(component.*member, std::move(to), options)](
                           World& owner, Entity moved, Seconds dt) mutable {
    if constexpr (Component<T>) {
      if (!owner.has_authority<T>(moved)) return State::Cancelled;
    }
    if (!owner.has<T>(moved)) return State::Cancelled;
    way.advance(dt);
    owner.write<T>(moved).*member = way.value();
    return way.done() ? State::Done : State::Running;
  };
  const auto offset = reinterpret_cast<const char*>(&(component.*member)) - reinterpret_cast<const char*>(&component);
  detail::start_tween(world, entity, {&detail::type_key<T>, offset, advance});
}

/// Stops the entity's tweens, leaving the values where they are.
void cancel_tweens(World& world, Entity entity);

struct TweenSystemOptions {
  /// Just before MotionSystem.
  double priority{priority::higher - 1};
};

class TweenSystem final : public System {
 public:
  explicit TweenSystem(TweenSystemOptions options = {}) : System({.priority = options.priority}) {}

  void update(World& world, const Frame& frame) override;
};

}  // namespace mayfly
