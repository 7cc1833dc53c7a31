#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "capture/playback.h"
#include "mayfly/core/connection.h"

namespace mayfly::tool {

/// Totals that need a full pass over a capture. "Sent" and "received" are from the recording peer's side.
struct Summary {
  struct Client {
    std::string address;
    Traffic traffic;
    /// Empty if the client was still connected when the capture ended.
    std::optional<DisconnectReason> end;
  };

  /// By connection number in the index.
  std::map<std::uint64_t, Client> clients;
  /// The bytes of state and events, by component name.
  std::map<std::string, Traffic> components;
};

/// Plays the capture from its start. Throws CaptureError.
Summary summarize(detail::Playback& playback);

}  // namespace mayfly::tool
