#pragma once

#include <array>
#include <cstdint>

#include "mayfly/core/connection.h"

namespace mayfly::detail {

/// What one server of a shared world has, and has done.
struct ZoneFigures {
  std::uint64_t servers = 0;
  /// Those in which it has entities.
  std::uint64_t cells = 0;
  std::uint64_t entities = 0;
  std::uint64_t copies = 0;

  // These count entities.
  std::uint64_t departures = 0;
  std::uint64_t recoveries = 0;
  /// By the ticks from the start of the handover to the first tick here. The last also has all slower ones.
  std::array<std::uint64_t, 16> arrivals{};

  std::uint64_t skipped_ticks = 0;
  Traffic traffic{};
};

}  // namespace mayfly::detail
