#pragma once

#include <string_view>

#include "mayfly/wire.pb.h"
#include "peers/room_peer.h"
#include "routing/router.h"
#include "schema/model.h"

namespace mayfly::detail {

/// Describes what is malformed in a client's frame, or returns an empty string. An honest client never sends a
/// malformed frame, and every other peer can decode one that passes. Permissions are checked later, by
/// ClientFrameApplier.
std::string_view find_fault(const wire::PeerFrame& frame, PeerId sender, const SchemaModel& model,
                            const Router& router);

}  // namespace mayfly::detail
