#pragma once

#include <functional>

#include "mayfly/ecs/entity.h"
#include "mayfly/schema/reflect.h"

namespace mayfly {

/// A client's write, before it is applied. Both values are quantised, as on the wire.
template <Component T>
struct WriteAttempt {
  Entity entity;
  /// The writer's connection entity.
  Entity connection;
  const T& before;
  const T& after;
};

namespace detail {
using Validator = std::function<bool(Entity entity, Entity connection, const void* before, const void* after)>;
}  // namespace detail

}  // namespace mayfly
