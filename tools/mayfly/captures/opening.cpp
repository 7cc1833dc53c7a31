#include "opening.h"

#include "base/printable.h"

namespace mayfly::tool {

std::unique_ptr<detail::Playback> open_capture(const std::string& file, const Terminal& terminal) {
  auto playback = std::make_unique<detail::Playback>(file, terminal.progress);
  if (!playback->file().warning().empty()) terminal.warn(playback->file().warning());
  return playback;
}

void warn_of_unknown_values(detail::ClientPlayback& client_playback, const Terminal& terminal) {
  if (const std::string warning = client_playback.warning(); !warning.empty()) terminal.warn(warning);
}

bool overlaps(const Excerpt& excerpt, detail::TickRange ticks) {
  return excerpt.from.value_or(ticks.first) <= ticks.last && excerpt.to.value_or(ticks.last) >= ticks.first;
}

void require_overlap(const Excerpt& excerpt, detail::TickRange ticks) {
  if (excerpt.from && excerpt.to && *excerpt.from > *excerpt.to) {
    throw detail::CaptureError(ErrorCode::InvalidArgument, "--from must not be after --to");
  }
  if (overlaps(excerpt, ticks)) return;
  const std::string whose = excerpt.client.empty() ? "" : " of '" + detail::printable(excerpt.client) + "'";
  throw detail::CaptureError(ErrorCode::InvalidArgument,
                             detail::printable(excerpt.file) + " has only " + describe(ticks) + whose);
}

std::string describe(detail::TickRange ticks) {
  return "ticks " + std::to_string(ticks.first) + " to " + std::to_string(ticks.last);
}

}  // namespace mayfly::tool
