#pragma once

#include <mayfly/rerun.h>

#include <map>
#include <string>

#include "game_server.h"

namespace arena {

/// What a capture must hold for its match to be set up again.
std::map<std::string, std::string> settings_of(const MatchOptions& options);

/// Re-runs a server's capture with the current rules.
mayfly::Result<mayfly::testing::RerunReport> rerun(const std::string& file, int damage);

}  // namespace arena
