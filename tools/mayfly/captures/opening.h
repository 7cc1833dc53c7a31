#pragma once

#include <memory>
#include <string>

#include "capture/client_playback.h"
#include "commands.h"

namespace mayfly::tool {

/// Warns of a file that is not whole.
std::unique_ptr<detail::Playback> open_capture(const std::string& file, const Terminal& terminal);

/// Whether any of the excerpt's ticks is among these.
[[nodiscard]] bool overlaps(const Excerpt& excerpt, detail::TickRange ticks);
/// Throws CaptureError if none is.
void require_overlap(const Excerpt& excerpt, detail::TickRange ticks);

/// "ticks 1 to 7".
std::string describe(detail::TickRange ticks);

}  // namespace mayfly::tool
