#pragma once

#include "mayfly/server_options.h"

namespace mayfly::detail {

/// Throws UsageError for an option that is out of range, and picks a seed if there is none.
ServerOptions checked(ServerOptions options);

}  // namespace mayfly::detail
