#pragma once

#include "mayfly/core/connection.h"
#include "mayfly/wire.pb.h"

namespace mayfly::detail {

void to_wire(const Identity& identity, wire::Identity& message);
Identity from_wire(const wire::Identity& message);

}  // namespace mayfly::detail
