#pragma once

#include <optional>

#include "mayfly/limits.h"
#include "mayfly/wire.pb.h"
#include "replication/remote_peer.h"
#include "routing/router.h"

namespace mayfly::detail {

/// Parses clients' frames, and charges them to the client's rate limit.
class FrameParser {
 public:
  FrameParser(const SchemaModel& model, const Router& router, const Limits& limits)
      : model_(model), router_(router), limits_(limits) {}

  /// Disconnects the client and returns null if the frame is malformed or over a limit. The result is valid until the
  /// next call.
  wire::PeerFrame* parse(RemotePeer& client, const WireMessage& message);

 private:
  [[nodiscard]] std::optional<Disconnected> find_violation(const RemotePeer& client, const WireMessage& message);

  const SchemaModel& model_;
  const Router& router_;
  const Limits& limits_;
  wire::PeerFrame frame_;
  /// The bytes parsed from untrusted clients since `frame_` was last replaced.
  std::size_t parsed_bytes_ = 0;
};

}  // namespace mayfly::detail
