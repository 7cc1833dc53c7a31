#pragma once

#include <cstdint>
#include <string>

#include "mayfly/reactive/commands.h"
#include "mayfly/wire.pb.h"

namespace mayfly::detail {

/// The messages that game code has produced in this frame. A client has a new Outbox for each connection, so that a
/// request kept from an earlier connection cannot be answered on this one.
class Outbox {
 public:
  void answer(std::uint64_t route, CommandStatus status, std::string payload, bool is_durable = false) {
    wire::Response& answer = *frame.add_answers();
    answer.set_id(route);
    answer.set_status(static_cast<std::uint32_t>(status));
    answer.set_payload(std::move(payload));
    answer.set_group(open_group);
    answer.set_durable(is_durable);
    answer.set_system(system);
  }

  [[nodiscard]] bool empty() const {
    return frame.writes().empty() && frame.emissions().empty() && frame.answers().empty() && frame.releases().empty() &&
           frame.requests().empty() && !frame.drain();
  }

  wire::PeerFrame frame;
  /// 0 outside World::atomically().
  std::uint32_t open_group = 0;
  /// As in WriteLog.
  std::uint32_t system = 1;
};

}  // namespace mayfly::detail
