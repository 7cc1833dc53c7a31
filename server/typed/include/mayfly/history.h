#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "mayfly/server.h"
#include "mayfly/timeline/row_converter.h"
#include "mayfly/timeline/track.h"

namespace mayfly {

template <Component T>
struct HistoryOptions {
  /// The furthest back in time that a client's view tick may be.
  Seconds window{0.5};
  /// As in the clients' InterpolationOptions.
  Teleports<T> teleports{};
};

/// A server system for lag compensation. It records the history of `T` as clients' InterpolationSystem shows it.
/// `Filters`, such as `With<Player>`, select the entities.
template <Component T, class... Filters>
class HistorySystem final : public System {
 public:
  explicit HistorySystem(Server& server, HistoryOptions<T> options = {})
      : System({.priority = priority::lowest}),
        server_(server),
        rows_(server.world()),
        blender_(rows_.blender()),
        teleports_(rows_.to_rows(std::move(options.teleports))),
        window_(options.window / server.scene().loop().frame_duration()) {
    if (!std::isfinite(window_) || window_ < 0) detail::misuse({"a history's window must be finite, and not negative"});
  }

  /// The value that a client showed at its ServerClock::view_tick(). The tick is untrusted, so it is clamped to the
  /// window, and NaN means now. Empty for an entity that has no history or has been removed.
  [[nodiscard]] std::optional<T> at(Entity entity, double view_tick) const {
    const World& world = server_.world();
    const Past* past = world.alive(entity) && world.has<T>(entity) ? world.find<Past>(entity) : nullptr;
    if (past == nullptr) return std::nullopt;
    const auto now = static_cast<double>(server_.server_tick());
    detail::Row row;
    past->track.sample(std::isnan(view_tick) ? now : std::clamp(view_tick, now - window_, now), 0, blender_, row);
    return rows_.from_row(row.view());
  }

  void postupdate(World& world, const Frame& /*frame*/) override {
    const std::uint64_t tick = server_.server_tick();
    const auto picked = world.query<With<T>, Filters...>();
    for (auto [entity, past] : world.query<Write<Past>>()) {
      if (!picked.contains(entity)) {
        world.remove<Past>(entity);
        continue;
      }
      if (const detail::RowView row = as_sent(world, entity); row != past.track.latest())
        past.track.add(tick, row, blender_, teleports_);
      past.track.forget_before(static_cast<double>(tick) - window_);
    }
    for (auto [entity] : world.query<With<T>, Without<Past>, Filters...>()) {
      world.add(entity, Past{{tick, as_sent(world, entity)}});
    }
  }

 private:
  struct Past {
    detail::Track track;
  };

  [[nodiscard]] bool needs_server() const override { return true; }

  detail::RowView as_sent(const World& world, Entity entity) {
    T value = world.get<T>(entity);
    world.round(value);
    return rows_.to_row(value, row_);
  }

  Server& server_;
  detail::RowConverter<T> rows_;
  detail::RowBlender blender_;
  detail::RowTeleports teleports_;
  detail::Row row_;
  /// In ticks.
  double window_;
};

}  // namespace mayfly
