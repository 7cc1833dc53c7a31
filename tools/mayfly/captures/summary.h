#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "capture/playback.h"
#include "mayfly/core/connection.h"

namespace mayfly::tool {

/// What reading all of a capture adds to its index. Bytes are sent and received by the peer that recorded.
struct Summary {
  struct Client {
    std::string address;
    Traffic traffic;
    /// None if it outlasted the capture.
    std::optional<DisconnectReason> end;
  };

  /// By the number that the index gives the connection.
  std::map<std::uint64_t, Client> clients;
  /// By name: state and events.
  std::map<std::string, Traffic> components;
};

/// Plays the capture from its start. Throws CaptureError.
Summary summarize(detail::Playback& playback);

}  // namespace mayfly::tool
