#pragma once

#include <cstdint>
#include <map>

#include "json/json_codec.h"
#include "mayfly/wire.pb.h"
#include "protocol/client_replica.h"

namespace mayfly::tool {

/// The requests that a console has been sent and may still answer, by id.
using OpenRequests = std::map<std::uint64_t, wire::Request>;

/// The line is sound, but needs authority or a request that the console does not have, or not yet.
class NotHeld : public detail::JsonError {
 public:
  using JsonError::JsonError;
};

struct LineContext {
  const detail::JsonCodec& codec;
  detail::ClientReplica& replica;
  const OpenRequests& requests;
};

/// The frame that does what a line says; a request gets `line_number` as its id. Throws JsonError.
wire::PeerFrame compose_frame(const LineContext& context, const detail::Json& line, std::uint64_t line_number);

}  // namespace mayfly::tool
