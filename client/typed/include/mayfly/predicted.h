#pragma once

#include "mayfly/schema/reflect.h"

namespace mayfly {

/// The predicted value of `T`, on an entity that this client controls. `T` itself keeps the server's value.
template <Component T>
struct Predicted {
  /// The value after every input so far.
  T value{};
  /// The value at the end of this frame, with corrections smoothed. InterpolationSystem shows this one.
  T smoothed{};
};

}  // namespace mayfly
