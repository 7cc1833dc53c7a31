#pragma once

#include <cstdint>

#include "mayfly/ecs/entity.h"
#include "mayfly/standard.mayfly.h"

namespace mayfly {

/// The predicted value of `T`, on an entity that this client's inputs change. `T` itself keeps the server's value.
template <Component T>
struct Predicted {
  /// The value after every input so far.
  T value{};
  /// The value at the end of this frame, with corrections smoothed. InterpolationSystem shows this one.
  T smoothed{};
  /// `smoothed` has snapped in this frame.
  bool teleported{};
};

/// Marks a local entity that a step function has spawned, until the server's entity takes it over.
struct PredictedSpawn {
  /// The entity whose input spawned it.
  Entity by{};
  SpawnOrigin origin{};
  /// The id of its first schema component, which the server's entity must have too.
  std::uint32_t kind{};
};

}  // namespace mayfly
