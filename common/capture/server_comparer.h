#pragma once

#include "compared_run.h"

namespace mayfly::detail {

/// Compares what only servers' ticks have: requests, answers, disconnections, attributes and event audiences. The
/// ticks' events must already have compared equal.
std::optional<Difference> compare_servers(const ComparedRun& first, const ComparedRun& second,
                                          const ValueComparer& values);

}  // namespace mayfly::detail
