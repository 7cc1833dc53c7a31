#pragma once

#include <functional>
#include <optional>

#include "mayfly/reactive/terms.h"
#include "mayfly/timeline/state_type.h"

namespace mayfly {

/// What to draw for `T`. It is set before the Draw systems run, so an Update system reads what is on the screen. A
/// query that names it also matches removed entities, for as long as they are drawn.
template <Component T>
struct Interpolated {
  using outlives_entity = void;
  T value{};
};

namespace detail {

/// What an interpolated component and its system's filters contribute, so that the rest is compiled once.
struct ShownType {
  struct Local {
    /// Null for a remote value.
    const void* value = nullptr;
    /// Set for a predicted one.
    std::optional<bool> has_teleported{};
  };

  const StateType* state;
  /// Adds Interpolated<T> if it is missing, and returns its value.
  void* (*show)(World& world, Entity entity);
  void (*hide)(World& world, Entity entity);
  Local (*find_local)(const World& world, Entity entity);
  /// Whether the entity passes the filters. It may have been removed, or lack the component.
  bool (*passes)(const World& world, Entity entity);
  void (*each_picked)(const World& world, const std::function<void(Entity)>& visit);
};

template <Component T, class... Filters>
inline constexpr ShownType shown_type{&state_type<T>,
                                      [](World& world, Entity entity) -> void* {
                                        return &(world.has<Interpolated<T>>(entity)
                                                     ? world.write<Interpolated<T>>(entity)
                                                     : world.add<Interpolated<T>>(entity))
                                                    .value;
                                      },
                                      [](World& world, Entity entity) { world.remove<Interpolated<T>>(entity); },
                                      [](const World& world, Entity entity) -> ShownType::Local {
                                        if (const auto* predicted = world.find<Predicted<T>>(entity))
                                          return {&predicted->smoothed, predicted->teleported};
                                        return {world.has_authority<T>(entity) ? world.find<T>(entity) : nullptr};
                                      },
                                      meets_terms<Filters...>,
                                      [](const World& world, const std::function<void(Entity)>& visit) {
                                        for (auto [entity] : world.query<With<T>, Filters...>()) visit(entity);
                                      }};

}  // namespace detail
}  // namespace mayfly
