#pragma once

#include "replica.h"
#include "tick_decoder.h"

namespace mayfly::detail {

/// Makes `replica` the same as `goal`, places and steps included, so that the ticks which follow `goal` apply to it.
/// Both have one schema. The observer hears of what comes and goes, and not of values; entities that go have departed.
/// A row that is at another place is another instance, so it goes and comes.
[[nodiscard]] bool morph(Replica& replica, Replica& goal, ReplicaObserver& observer);

}  // namespace mayfly::detail
