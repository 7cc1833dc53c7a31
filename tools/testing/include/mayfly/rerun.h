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
  /// How many were compared.
  std::uint64_t ticks{};
  /// None if the present code did all that the recorded code did.
  std::optional<Difference> divergence{};
};

/// Adds the game's systems and validators. `settings` are the recorded CaptureOptions::settings.
using SetUpServer = std::function<void(Server& server, const std::map<std::string, std::string>& settings)>;

/// Gives a new server what the clients of a capture gave the recorded one, at the same ticks and times and with the
/// same seed, and stops at the first tick that comes out differently. The capture must be a server's, from its
/// start-up.
///
/// `options` should be the game's own. The tick rate and the precision of Position are the capture's, nothing listens,
/// and nobody is authenticated again.
Result<RerunReport> rerun(const std::string& file, const Schema& schema, const SetUpServer& set_up,
                          ServerOptions options = {});

}  // namespace mayfly::testing
