#pragma once

#include <string>

#include "base/printable.h"
#include "capture_error.h"
#include "schema/compatibility.h"

namespace mayfly::detail {

/// Throws CaptureError unless this build can read what the capture of that name holds.
inline void require_compatible(const SchemaModel& recorded, const SchemaModel& own, const std::string& name) {
  const auto conflicts = find_conflicts(recorded, own, {"in the capture", "here"});
  if (conflicts.empty()) return;
  throw CaptureError(ErrorCode::SchemaMismatch,
                     "the schema of " + name + " does not match: " + printable(conflicts.front()));
}

}  // namespace mayfly::detail
