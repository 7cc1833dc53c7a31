#pragma once

#include <cstdint>
#include <map>

#include "mayfly/reactive/standard.h"
#include "schema/model.h"

namespace mayfly::detail {

using IdChanges = std::map<std::uint64_t, std::uint64_t>;

/// Rewrites each mayfly.EntityId, at any depth, whose id has changed. The values must be valid.
void change_references(EntityTemplate& entity, const SchemaModel& model, const IdChanges& changes);

}  // namespace mayfly::detail
