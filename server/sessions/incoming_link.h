#pragma once

#include <memory>

#include "base/link.h"

namespace mayfly::detail {

/// A connection that has just been accepted.
struct IncomingLink {
  /// It carries the protocol's bytes in the clear.
  std::shared_ptr<Link> link;
  /// What holds the socket: `link`, or the link that TLS wraps.
  std::shared_ptr<Link> socket = link;
  /// Such a link exists only once its TLS handshake has begun.
  bool is_over_quic = false;
};

}  // namespace mayfly::detail
