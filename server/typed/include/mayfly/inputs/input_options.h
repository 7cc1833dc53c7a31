#pragma once

#include "mayfly/frame/system.h"

namespace mayfly {

struct InputOptions {
  /// The length of the jitter buffer: the longest that inputs wait before they are applied.
  Seconds max_buffer{0.1};
  /// How long an entity waits for late inputs, which is also how much it can catch up once they arrive.
  Seconds max_catch_up{0.25};
  /// The fraction by which a client's clock may run faster than the server's.
  double clock_tolerance{0.001};
  double priority{priority::higher + 2};
  /// How many of the steps that ran without an input can be replaced when the inputs arrive.
  Seconds max_late{1};
};

}  // namespace mayfly
