#pragma once

#include <mayfly/client.h>

#include <optional>
#include <string>

namespace arena {

struct PlayOptions {
  std::string font{ARENA_FONT};
  bool debug{};
  /// Saves a frame to this BMP file soon after the world has arrived, and exits.
  std::string screenshot{};
  // For a capture.
  double speed{1};
  std::optional<double> paused_at{};
};

/// Opens a window on a server or a capture, until it is closed or the connection ends.
mayfly::Result<> play_in_window(mayfly::ClientOptions client_options, const PlayOptions& options);

}  // namespace arena
