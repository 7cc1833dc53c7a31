#include "options_check.h"

#include <algorithm>

#include "base/random_id.h"
#include "protocol/message_stream.h"
#include "protocol/precision.h"

namespace mayfly::detail {
namespace {

void check(const Limits& limits) {
  const std::initializer_list<std::size_t> counts{limits.max_connections,         limits.max_connections_per_address,
                                                  limits.max_pending_handshakes,  limits.max_message_bytes,
                                                  limits.max_pending_requests,    limits.max_queued_bytes,
                                                  limits.max_resume_bytes,        limits.max_buffered_bytes,
                                                  limits.max_messages_per_second, limits.max_bytes_per_second,
                                                  limits.max_list_entries,        limits.max_interest_terms,
                                                  limits.max_interest_shapes};
  if (std::min(counts) == 0) misuse({"each of a server's limits must be positive"});
  if (limits.max_message_bytes > max_parsable_bytes) misuse({"max_message_bytes must be at most 1 GiB"});
  if (limits.max_handshake_time <= Duration::zero() || limits.max_handshake_time > longest_timeout) {
    misuse({"max_handshake_time must be positive, and at most 24 hours"});
  }
}

}  // namespace

ServerOptions checked(ServerOptions options) {
  checked_timeout(options.timeout);
  check(options.limits);
  if (options.resume_grace < Duration::zero() || options.resume_grace > longest_timeout)
    misuse({"resume_grace must be from 0 to 24 hours"});
  if (!is_position_precision(options.position_precision)) misuse({"position_precision must be 0, or from 1e-9 to 1e9"});
  if (options.handover_timeout <= Duration::zero() || options.handover_timeout > longest_timeout) {
    misuse({"handover_timeout must be positive, and at most 24 hours"});
  }
  if (options.worker_timeout < shortest_timeout) misuse({"worker_timeout must be at least 500 ms"});
  const bool is_cell_size_in_range = options.interest_cell_size >= 1e-9 && options.interest_cell_size <= 1e9;
  if (!is_cell_size_in_range) misuse({"interest_cell_size must be from 1e-9 to 1e9"});
  if (options.send_threads < 1 || options.send_threads > 256) misuse({"send_threads must be from 1 to 256"});
  if (!options.seed) options.seed = random_number();
  return options;
}

}  // namespace mayfly::detail
