#pragma once

#include <spdlog/fwd.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mayfly/core/result.h"
#include "mayfly/room_options.h"
#include "message_bus.h"

namespace mayfly::detail {

/// Connects to NATS, and reconnects for as long as it exists. `on_message` is called on another thread for each message
/// to one of `subjects`, and never once the bus has been destroyed.
Result<std::unique_ptr<MessageBus>> connect_to_nats(const ClusterOptions& options, bool allow_insecure,
                                                    const std::vector<std::string>& subjects,
                                                    std::function<void(std::string)> on_message);

}  // namespace mayfly::detail
