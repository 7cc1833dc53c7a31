#pragma once

#include <vector>

#include "mayfly/hosting_options.h"
#include "mayfly/room_type.h"

namespace mayfly::detail {

// These throw UsageError for a value that is out of range.
std::vector<RoomType> checked_types(std::vector<RoomType> types);
/// Also fills in the logger and the number of threads.
HostingOptions checked_for_rooms(HostingOptions options);

/// What each room's options start from. The host does the listening and the authenticating.
ServerOptions options_for_rooms(ServerOptions options);

}  // namespace mayfly::detail
