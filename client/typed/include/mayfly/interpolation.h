#pragma once

#include <utility>

#include "mayfly/client.h"
#include "mayfly/predicted.h"
#include "mayfly/timeline/track.h"

namespace mayfly {

/// What to draw for `T`. It is set before the Draw systems run, so an Update system reads what is on the screen.
template <Component T>
struct Interpolated {
  T value{};
};

template <Component T>
struct InterpolationOptions {
  Teleports<T> teleports{};
  /// How long an entity keeps going when ticks are late.
  Seconds max_extrapolation{0.1};
  /// The time in which a wrong guess, or the jump at a handover, fades to about a third.
  Seconds smoothing{0.1};
};

/// A client system that gives entities with `T` an Interpolated<T>. Others' values are shown at
/// ServerClock::view_tick(). Those that this client writes or predicts are shown at once, blended between its frames.
/// `Filters`, such as `With<Player>`, pick the entities.
template <Component T, class... Filters>
class InterpolationSystem final : public System {
 public:
  explicit InterpolationSystem(Client& client, InterpolationOptions<T> options = {})
      : System({.priority = priority::lowest}),
        client_(client),
        clock_(client.server_clock()),
        options_(std::move(options)) {}

  void initialize(World& world) override {
    drawing_ = client_.scene().template on<RenderScene>([this, &world](const Frame& frame) {
      if (enabled()) draw(world, frame);
    });
  }

  void preupdate(World& world, const Frame& frame) override {
    // The updates of frames that it sat out are gone.
    const bool starts_afresh = std::exchange(next_frame_, frame.number + 1) != frame.number || clock_.has_jumped();
    const auto picked = world.query<With<T>, Filters...>();
    for (auto [entity, trail] : world.query<Write<Trail>>()) {
      if (!picked.contains(entity)) {
        forget(world, entity);
      } else if (starts_afresh || world.has<ComponentAdded<T>>(entity)) {
        start(world, entity);
      } else if (!trail.is_own) {
        follow(trail, world.find<ReceivedUpdates<T>>(entity));
      }
    }
    for (auto [entity] : world.query<With<T>, Without<Trail>, Filters...>()) start(world, entity);
    known_tick_ = clock_.newest_tick();
  }

  void postupdate(World& world, const Frame& /*frame*/) override {
    for (auto [entity, trail, value] : world.query<Write<Trail>, T>()) {
      const T* own = own_value(world, entity);
      if (own != nullptr) {
        if (!trail.is_own) absorb(trail, sample(trail, known_tick_), trail.after = *own);
        trail.before = std::exchange(trail.after, *own);
      } else if (trail.is_own) {
        // What it had buffered is older than what this client has shown since.
        trail.track = {client_.server_tick(), value};
        absorb(trail, trail.after, value);
      }
      trail.is_own = own != nullptr;
    }
  }

  void teardown(World& world) override {
    for (auto [entity] : world.query<With<Trail>>()) forget(world, entity);
  }

 private:
  struct Trail {
    detail::Track<T> track;
    bool is_own;
    // While it is this client's own, its value at each end of the latest frame.
    T before;
    T after;
    detail::ErrorSmoother<T> glide{};
  };

  static const T* own_value(const World& world, Entity entity) {
    if (const auto* predicted = world.find<Predicted<T>>(entity)) return &predicted->smoothed;
    return world.has_authority<T>(entity) ? world.find<T>(entity) : nullptr;
  }

  static void forget(World& world, Entity entity) {
    world.remove<Trail>(entity);
    world.remove<Interpolated<T>>(entity);
  }

  void start(World& world, Entity entity) const {
    const T* own = own_value(world, entity);
    const T& value = own != nullptr ? *own : world.get<T>(entity);
    world.add(entity, Trail{{client_.server_tick(), value}, own != nullptr, value, value});
    world.add(entity, Interpolated<T>{value});
  }

  void follow(Trail& trail, const ReceivedUpdates<T>* updates) const {
    const bool was_guessing = trail.track.latest_tick() == known_tick_ && clock_.view_tick() > trail.track.end();
    const T guess = was_guessing ? sample(trail, known_tick_) : T{};
    for (std::size_t index = 0; updates != nullptr && index < updates->size(); ++index) {
      T value = trail.track.latest();
      apply_update((*updates)[index], value);
      trail.track.add((*updates)[index].server_tick, std::move(value), options_.teleports);
    }
    if (was_guessing && clock_.newest_tick() != known_tick_) absorb(trail, guess, sample(trail, clock_.newest_tick()));
    trail.track.forget_before(clock_.view_tick());
  }

  /// A later tick that left the value alone shows that it is at rest.
  [[nodiscard]] T sample(const Trail& trail, std::uint64_t known_tick) const {
    const bool may_be_moving = trail.track.latest_tick() == known_tick;
    return trail.track.at(clock_.view_tick(), may_be_moving ? options_.max_extrapolation / clock_.tick_duration() : 0);
  }

  void absorb(Trail& trail, const T& from, const T& to) const {
    options_.teleports.includes(from, to) ? trail.glide.clear() : trail.glide.absorb(from, to);
  }

  void draw(World& world, const Frame& frame) const {
    for (auto [entity, trail, shown] : world.query<Write<Trail>, Write<Interpolated<T>>>()) {
      trail.glide.fade(frame.dt, options_.smoothing);
      if (trail.is_own) {
        const bool snaps = options_.teleports.includes(trail.before, trail.after);
        shown.value = trail.glide.apply(blend(trail.before, trail.after, snaps ? 1 : frame.alpha));
      } else {
        shown.value = trail.glide.apply(sample(trail, known_tick_));
      }
    }
  }

  Client& client_;
  const ServerClock& clock_;
  InterpolationOptions<T> options_;
  std::uint64_t known_tick_ = 0;
  std::uint64_t next_frame_ = 0;
  Subscription drawing_;
};

}  // namespace mayfly
