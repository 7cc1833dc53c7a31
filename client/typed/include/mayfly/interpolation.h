#pragma once

#include <concepts>
#include <utility>

#include "mayfly/interpolation/due_events.h"
#include "mayfly/interpolation/world_interpolator.h"

namespace mayfly {

template <Component T>
struct InterpolationOptions {
  Teleports<T> teleports{};
  /// How long to keep extrapolating when ticks are late.
  Seconds max_extrapolation{0.1};
  /// The time for an extrapolation error, or the jump at a handover, to decay to about a third.
  Seconds smoothing{0.1};
  /// Interpolated<T> appears and vanishes when the view reaches the tick of the change. If false, it does so at once.
  bool delays_lifetime{true};
};

/// A client system that adds Interpolated<T> to entities with `T`. Remote values are shown at ServerClock::view_tick().
/// Values that this client writes or predicts are shown without delay, blended between its frames. `Filters`, such as
/// `With<Player>`, select the entities.
///
/// The system for Position also shows Rotation and Parent, and draws each child in its place on its parent.
template <Component T, class... Filters>
class InterpolationSystem final : public System {
  static_assert(!std::same_as<T, Rotation> && !std::same_as<T, Parent>,
                "InterpolationSystem<Position> also gives Interpolated<Rotation> and Interpolated<Parent>");

 public:
  explicit InterpolationSystem(Client& client, InterpolationOptions<T> options = {})
      : System({.priority = priority::lowest, .runs_in_engine_loop = true}),
        client_(client),
        interpolator_(client, types(),
                      {detail::RowConverter<T>(client.world()).to_rows(std::move(options.teleports)),
                       options.max_extrapolation, options.smoothing},
                      options.delays_lifetime) {}

  void initialize(World& /*world*/) override {
    drawing_ = client_.scene().template on<RenderScene>([this](const Frame& frame) {
      if (enabled()) interpolator_.draw(frame.dt, frame.alpha);
    });
  }

  void preupdate(World& /*world*/, const Frame& frame) override { interpolator_.begin_frame(frame); }

  // An engine's loop has no Draw pass, and may read Interpolated<T> before or after its own writes.
  void update(World& /*world*/, const Frame& frame) override {
    if (!frame.in_engine_loop) return;
    interpolator_.take_local_values();
    interpolator_.draw(frame.dt, 1);
  }

  void postupdate(World& /*world*/, const Frame& frame) override {
    interpolator_.take_local_values();
    if (frame.in_engine_loop) interpolator_.draw({}, 1);
  }

  void teardown(World& /*world*/) override { interpolator_.clear(); }

 private:
  static detail::WorldInterpolator::Types types() {
    if constexpr (std::same_as<T, Position>) {
      return {detail::shown_type<T, Filters...>(), detail::shown_type<Rotation, Filters...>(),
              detail::shown_type<Parent, Filters...>()};
    }
    return {detail::shown_type<T, Filters...>()};
  }

  void skip(World& /*world*/) override { interpolator_.suspend(); }

  Client& client_;
  detail::WorldInterpolator interpolator_;
  Subscription drawing_;
};

}  // namespace mayfly
