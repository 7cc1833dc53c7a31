#pragma once

#include <functional>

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
  const StateType* state;
  /// Laid out as Interpolated<T> is.
  const TypeInfo* interpolated;
  /// Whether the entity passes the filters. It may have been removed, or lack the component.
  std::function<bool(const World& world, Entity entity)> passes;
  std::function<void(const World& world, const std::function<void(Entity)>& visit)> each_picked;
};

template <Component T, class... Filters>
ShownType shown_type() {
  return {&state_type<T>, &type_info<Interpolated<T>>, meets_terms<Filters...>,
          [](const World& world, const std::function<void(Entity)>& visit) {
            for (auto [entity] : world.query<With<T>, Filters...>()) visit(entity);
          }};
}

}  // namespace detail
}  // namespace mayfly
