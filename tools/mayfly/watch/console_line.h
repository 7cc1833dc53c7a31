#pragma once

#include <cstdint>
#include <map>

#include "json/json_codec.h"
#include "mayfly/wire.pb.h"
#include "protocol/client_replica.h"

namespace mayfly::tool {

/// Incoming requests that the console may still answer, by id.
using OpenRequests = std::map<std::uint64_t, wire::Request>;

/// The line is valid, but needs authority or a request that the console does not have yet.
class NotHeld : public detail::JsonError {
 public:
  using JsonError::JsonError;
};

struct LineContext {
  const detail::JsonCodec& codec;
  detail::ClientReplica& replica;
  const OpenRequests& requests;
};

/// Builds the frame for one line. A request gets `line_number` as its id. Throws JsonError.
wire::PeerFrame compose_frame(const LineContext& context, const detail::Json& line, std::uint64_t line_number);

}  // namespace mayfly::tool
