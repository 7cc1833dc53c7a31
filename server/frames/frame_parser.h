#pragma once

#include <optional>

#include "mayfly/limits.h"
#include "mayfly/wire.pb.h"
#include "replication/remote_peer.h"
#include "routing/router.h"

namespace mayfly::detail {

/// Parses clients' frames, and charges for them.
class FrameParser {
 public:
  FrameParser(const SchemaModel& model, const Router& router, const Limits& limits)
      : model_(model), router_(router), limits_(limits) {}

  /// Null if it is malformed or over a limit, and the client has then been disconnected. It is valid until the next
  /// call.
  wire::PeerFrame* parse(RemotePeer& client, const WireMessage& message);

 private:
  [[nodiscard]] std::optional<Disconnected> find_violation(const RemotePeer& client, const WireMessage& message);

  const SchemaModel& model_;
  const Router& router_;
  const Limits& limits_;
  wire::PeerFrame frame_;
  /// From strangers, since `frame_` was new.
  std::size_t parsed_bytes_ = 0;
};

}  // namespace mayfly::detail
