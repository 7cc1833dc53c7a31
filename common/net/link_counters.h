#pragma once

#include "mayfly/core/connection.h"

namespace mayfly::detail {

/// Counters that links update. The network owns them, and outlives its links.
struct LinkCounters {
  Traffic* traffic;
  int* closing_links;
};

}  // namespace mayfly::detail
