#pragma once

#include "mayfly/schema/reflect.h"

namespace mayfly {

/// On an entity that this client steers. `T` itself stays the server's value.
template <Component T>
struct Predicted {
  /// After every input so far.
  T value{};
  /// The same at the end of this frame, with corrections fading in. InterpolationSystem shows this.
  T smoothed{};
};

}  // namespace mayfly
