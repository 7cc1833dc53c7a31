#pragma once

#include "compared_run.h"

namespace mayfly::detail {

/// What only servers' ticks have: requests, answers, who left and who heard what. Their events must have been found
/// equal.
std::optional<Difference> compare_servers(const ComparedRun& first, const ComparedRun& second,
                                          const ValueComparer& values);

}  // namespace mayfly::detail
