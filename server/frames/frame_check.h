#pragma once

#include <string_view>

#include "mayfly/wire.pb.h"
#include "peers/room_peer.h"
#include "routing/router.h"
#include "schema/model.h"

namespace mayfly::detail {

/// What is wrong with a client's frame, or nothing if it is well formed. No honest client sends one that is not, and
/// what passes can be read by every other peer. Whether the client may do what the frame says is ClientFrameApplier's
/// question.
std::string_view find_fault(const wire::PeerFrame& frame, PeerId sender, const SchemaModel& model,
                            const Router& router);

}  // namespace mayfly::detail
