#pragma once

#include "mayfly/core/connection.h"

namespace mayfly::detail {

/// What links report to their network, which outlives them.
struct LinkCounters {
  Traffic* traffic;
  int* closing_links;
};

}  // namespace mayfly::detail
