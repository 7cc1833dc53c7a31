#pragma once

#include <memory>
#include <string>

#include "capture/client_playback.h"
#include "commands.h"

namespace mayfly::tool {

/// Warns if the file is truncated or corrupt.
std::unique_ptr<detail::Playback> open_capture(const std::string& file, const Terminal& terminal);

/// Warns if the capture lacks some of the values that the chosen client has at this position.
void warn_of_unknown_values(detail::ClientPlayback& client_playback, const Terminal& terminal);

/// Whether the excerpt overlaps `ticks`.
[[nodiscard]] bool overlaps(const Excerpt& excerpt, detail::TickRange ticks);
/// Throws CaptureError unless the excerpt overlaps `ticks`.
void require_overlap(const Excerpt& excerpt, detail::TickRange ticks);

/// "ticks 1 to 7".
std::string describe(detail::TickRange ticks);

}  // namespace mayfly::tool
