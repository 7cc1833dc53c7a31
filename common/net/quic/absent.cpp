#include "quic.h"

namespace mayfly::detail::quic {

std::unique_ptr<Transport> make_transport(asio::io_context& /*io*/, LinkCounters /*counters*/,
                                          WorkQueue& /*work_queue*/) {
  return nullptr;
}

}  // namespace mayfly::detail::quic
