#pragma once

#include <utility>

#include <span>
#include <vector>
#include "mayfly/client.h"
#include "mayfly/latency/interpolator.h"
#include "mayfly/predicted.h"
#include "mayfly/timeline/row_converter.h"

namespace mayfly {

/// What to draw for `T`. It is set before the Draw systems run, so an Update system reads what is on the screen.
template <Component T>
struct Interpolated {
  T value{};
};

template <Component T>
struct InterpolationOptions {
  Teleports<T> teleports{};
  /// How long to keep extrapolating when ticks are late.
  Seconds max_extrapolation{0.1};
  /// The time for an extrapolation error, or the jump at a handover, to decay to about a third.
  Seconds smoothing{0.1};
};

/// A client system that adds Interpolated<T> to entities with `T`. Remote values are shown at ServerClock::view_tick().
/// Values that this client writes or predicts are shown without delay, blended between its frames. `Filters`, such as
/// `With<Player>`, select the entities.
template <Component T, class... Filters>
class InterpolationSystem final : public System {
 public:
  explicit InterpolationSystem(Client& client, InterpolationOptions<T> options = {})
      : System({.priority = priority::lowest, .runs_in_engine_loop = true}),
        client_(client),
        clock_(client.server_clock()),
        rows_(client.world()),
        interpolator_(clock_, rows_.blender(),
                      {rows_.to_rows(std::move(options.teleports)), options.max_extrapolation, options.smoothing}) {}

  void initialize(World& world) override {
    drawing_ = client_.scene().template on<RenderScene>([this, &world](const Frame& frame) {
      if (enabled()) draw(world, frame.dt, frame.alpha);
    });
  }

  void preupdate(World& world, const Frame& frame) override {
    // Restart after skipped frames, whose updates are lost, and after a seek.
    const bool restarts = std::exchange(next_frame_, frame.number + 1) != frame.number || clock_.has_jumped();
    const auto picked = world.query<With<T>, Filters...>();
    for (auto [entity, state] : world.query<Write<State>>()) {
      if (!picked.contains(entity)) {
        forget(world, entity);
      } else if (restarts || world.has<ComponentAdded<T>>(entity)) {
        start(world, entity);
      } else if (!state.is_local) {
        interpolator_.receive(state, to_rows(state, world.find<ReceivedUpdates<T>>(entity)));
      }
    }
    for (auto [entity] : world.query<With<T>, Without<State>, Filters...>()) start(world, entity);
    interpolator_.end_receiving();
  }

  // An engine's loop has no Draw pass, and may read Interpolated<T> before or after its own writes.
  void update(World& world, const Frame& frame) override {
    if (!frame.in_engine_loop) return;
    take_local_values(world);
    draw(world, frame.dt, 1);
  }

  void postupdate(World& world, const Frame& frame) override {
    take_local_values(world);
    if (frame.in_engine_loop) draw(world, {}, 1);
  }

  void teardown(World& world) override {
    for (auto [entity] : world.query<With<State>>()) forget(world, entity);
  }

 private:
  /// Each system has its own State type, so that several can apply to one entity.
  struct State : detail::Interpolator::State {};

  static const T* local_value(const World& world, Entity entity) {
    if (const auto* predicted = world.find<Predicted<T>>(entity)) return &predicted->smoothed;
    return world.has_authority<T>(entity) ? world.find<T>(entity) : nullptr;
  }

  static void forget(World& world, Entity entity) {
    world.remove<State>(entity);
    world.remove<Interpolated<T>>(entity);
  }

  void start(World& world, Entity entity) {
    const T* local = local_value(world, entity);
    const T& value = local != nullptr ? *local : world.get<T>(entity);
    world.add(entity, State{{client_.server_tick(), rows_.to_row(value, row_), local != nullptr}});
    world.add(entity, Interpolated<T>{value});
  }

  std::span<const detail::Interpolator::Update> to_rows(const State& state, const ReceivedUpdates<T>* updates) {
    if (updates == nullptr) return {};
    if (updates_.size() < updates->size()) updates_.resize(updates->size());
    T value = rows_.from_row(state.track.latest());
    for (std::size_t index = 0; index < updates->size(); ++index) {
      apply_update((*updates)[index], value);
      updates_[index].tick = (*updates)[index].server_tick;
      rows_.to_row(value, updates_[index].value);
    }
    return std::span(updates_).first(updates->size());
  }

  void take_local_values(World& world) {
    for (auto [entity, state, value] : world.query<Write<State>, T>()) {
      if (const T* local = local_value(world, entity)) {
        interpolator_.set_local(state, rows_.to_row(*local, row_));
      } else if (state.is_local) {
        interpolator_.set_remote(state, client_.server_tick(), rows_.to_row(value, row_));
      }
    }
  }

  void draw(World& world, Seconds dt, double alpha) {
    for (auto [entity, state, shown] : world.query<Write<State>, Write<Interpolated<T>>>())
      rows_.from_row(interpolator_.draw(state, dt, alpha), shown.value);
  }

  Client& client_;
  const ServerClock& clock_;
  detail::RowConverter<T> rows_;
  detail::Interpolator interpolator_;
  std::uint64_t next_frame_ = 0;
  Subscription drawing_;

  // Reused, so that a steady-state frame allocates nothing.
  detail::Row row_;
  std::vector<detail::Interpolator::Update> updates_;
};

}  // namespace mayfly
