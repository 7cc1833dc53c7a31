#pragma once

#include <cstddef>

#include "mayfly/core/compiler.h"

namespace mayfly::detail {

/// Calls `body(index)` for each index below `count`. For a body of a few instructions, where the loop's own would
/// count.
template <class Body>
MAYFLY_ALWAYS_INLINE inline void unrolled(std::size_t count, Body body) {
  std::size_t index = 0;
  for (; index + 4 <= count; index += 4) {
    body(index);
    body(index + 1);
    body(index + 2);
    body(index + 3);
  }
  for (; index < count; ++index) body(index);
}

}  // namespace mayfly::detail
