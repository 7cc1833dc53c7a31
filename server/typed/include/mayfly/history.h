#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "mayfly/history/world_history.h"

namespace mayfly {

/// A server system for lag compensation. It records the history of `T` as clients' InterpolationSystem shows it.
/// `Filters`, such as `With<Player>`, select the entities.
template <Component T, class... Filters>
class HistorySystem final : public System {
 public:
  explicit HistorySystem(Server& server, HistoryOptions<T> options = {})
      : System({.priority = priority::lowest}),
        history_(server, *this, detail::state_type<T>,
                 detail::RowConverter<T>(server.world()).to_rows(std::move(options.teleports)), options.window,
                 options.allowance, [&world = server.world()](std::vector<Entity>& entities) {
                   for (auto [entity] : world.query<With<T>, Filters...>()) entities.push_back(entity);
                 }) {}

  /// The value that a client showed at its ServerClock::view_tick(). The tick is untrusted, so it is clamped to the
  /// window and to that client's measured delay, and NaN means now. In a step function, `connection` defaults to the
  /// input's sender. Empty for an entity that has no history or has been removed.
  [[nodiscard]] std::optional<T> at(Entity entity, double view_tick, Entity connection = {}) const {
    T value{};
    return history_.sample(entity, history_.moment_of(view_tick, connection), &value) ? std::optional(std::move(value))
                                                                                      : std::nullopt;
  }

 private:
  [[nodiscard]] bool needs_server() const override { return true; }

  detail::WorldHistory history_;
};

}  // namespace mayfly
