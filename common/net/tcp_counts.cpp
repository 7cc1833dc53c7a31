// The kernel's header has more of tcp_info than glibc's, and the two cannot share a source file.
#include "tcp_counts.h"

#ifdef __linux__
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>
#endif

namespace mayfly::detail {

PacketCounts count_tcp_packets([[maybe_unused]] int descriptor) {
#ifdef __linux__
  tcp_info info{};
  socklen_t size = sizeof info;
  if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size) == 0)
    return {info.tcpi_data_segs_out, info.tcpi_total_retrans};
#endif
  return {};
}

}  // namespace mayfly::detail
