#pragma once

#include "change_set_builder.h"
#include "held_rows.h"

namespace mayfly::detail {

// A seek makes a replica equal to `goal`, including places and steps, so that the ticks after `goal` can be applied to
// it. Both must have the same schema. It takes two ChangeSets, because a removed row keeps its place until its
// ChangeSet ends.

/// The first step. A row that has a different place in `goal` is a different instance, and is removed and added again.
void remove_what_goal_lacks(ChangeSetBuilder& builder, Replica& goal);

/// The second step, which also gives `held_rows` the goal's authority. False means that the goal is malformed.
[[nodiscard]] bool copy_from_goal(ChangeSetBuilder& builder, HeldRows& held_rows, Replica& goal,
                                  const HeldRows& goals_held_rows);

}  // namespace mayfly::detail
