#include "nats_connection.h"

namespace mayfly::detail {

Result<std::unique_ptr<MessageBus>> connect_to_nats(const ClusterOptions& /*options*/, bool /*allow_insecure*/,
                                                    const std::vector<std::string>& /*subjects*/,
                                                    std::function<void(std::string)> /*on_message*/) {
  return Error{ErrorCode::InvalidArgument,
               "this Mayfly was built without NATS (MAYFLY_WITH_NATS), so it cannot join a cluster"};
}

}  // namespace mayfly::detail
