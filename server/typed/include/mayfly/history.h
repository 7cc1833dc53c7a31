#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "mayfly/server.h"
#include "mayfly/timeline/track.h"

namespace mayfly {

template <Component T>
struct HistoryOptions {
  /// How far back a client may claim to have been looking.
  Seconds window{0.5};
  /// As in the clients' InterpolationOptions.
  Teleports<T> teleports{};
};

/// A server system for lag compensation: it remembers `T` as clients' InterpolationSystem shows it. `Filters`, such as
/// `With<Player>`, pick the entities.
template <Component T, class... Filters>
class HistorySystem final : public System {
 public:
  explicit HistorySystem(Server& server, HistoryOptions<T> options = {})
      : System({.priority = priority::lowest}),
        server_(server),
        teleports_(std::move(options.teleports)),
        window_(options.window / server.scene().loop().frame_duration()) {
    if (!std::isfinite(window_) || window_ < 0) detail::misuse({"a history's window must be finite, and not negative"});
  }

  /// What a client showed at its ServerClock::view_tick(). That is the client's claim, so it is brought into the
  /// window, and what is not a number means now. Empty for an entity that has no history, or has been removed.
  [[nodiscard]] std::optional<T> at(Entity entity, double view_tick) const {
    const World& world = server_.world();
    const Past* past = world.alive(entity) && world.has<T>(entity) ? world.find<Past>(entity) : nullptr;
    if (past == nullptr) return std::nullopt;
    const auto now = static_cast<double>(server_.server_tick());
    return past->track.at(std::isnan(view_tick) ? now : std::clamp(view_tick, now - window_, now));
  }

  void postupdate(World& world, const Frame& /*frame*/) override {
    const std::uint64_t tick = server_.server_tick();
    const auto picked = world.query<With<T>, Filters...>();
    for (auto [entity, past] : world.query<Write<Past>>()) {
      if (!picked.contains(entity)) {
        world.remove<Past>(entity);
        continue;
      }
      if (T value = as_sent(world, entity); value != past.track.latest())
        past.track.add(tick, std::move(value), teleports_);
      past.track.forget_before(static_cast<double>(tick) - window_);
    }
    for (auto [entity] : world.query<With<T>, Without<Past>, Filters...>()) {
      world.add(entity, Past{{tick, as_sent(world, entity)}});
    }
  }

 private:
  struct Past {
    detail::Track<T> track;
  };

  static T as_sent(const World& world, Entity entity) {
    T value = world.get<T>(entity);
    world.round(value);
    return value;
  }

  Server& server_;
  Teleports<T> teleports_;
  /// In ticks.
  double window_;
};

}  // namespace mayfly
