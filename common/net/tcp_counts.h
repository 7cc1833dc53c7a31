#pragma once

#include "base/link.h"

namespace mayfly::detail {

/// The kernel's counts of a TCP socket's segments and retransmissions. Zero except on Linux.
PacketCounts count_tcp_packets(int descriptor);

}  // namespace mayfly::detail
