#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "mayfly/capture/difference.h"
#include "mayfly/server.h"

namespace mayfly::testing {

struct RerunReport {
  /// The number of ticks compared.
  std::uint64_t ticks{};
  /// Unset if the current code reproduced every recorded tick.
  std::optional<Difference> divergence{};
};

/// Adds the game's systems and validators. `settings` are the recorded CaptureOptions::settings.
using SetUpServer = std::function<void(Server& server, const std::map<std::string, std::string>& settings)>;

/// Runs a new server on the client input in a capture, with the recorded ticks, times and seed, and stops at the first
/// tick whose result differs. The capture must be a server's, recorded from start-up.
///
/// `options` should be the game's own. The tick rate and the precision of Position come from the capture. No socket is
/// opened, and clients are not authenticated again.
Result<RerunReport> rerun(const std::string& file, const Schema& schema, const SetUpServer& set_up,
                          ServerOptions options = {});

}  // namespace mayfly::testing
