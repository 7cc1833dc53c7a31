#pragma once

#include <memory>

#include "base/link.h"

namespace mayfly::detail {

/// A connection that has just been accepted.
struct IncomingLink {
  /// Carries the protocol's bytes, after any decryption.
  std::shared_ptr<Link> link;
  /// The link that owns the socket: `link`, or the one that TLS and WebSocket wrap.
  std::shared_ptr<Link> socket = link;
  /// A QUIC link exists only once its TLS handshake has begun.
  bool is_over_quic = false;
  /// The socket's peer is a trusted proxy, so `link` has the client's address only once it is established.
  bool is_from_proxy = false;
};

}  // namespace mayfly::detail
