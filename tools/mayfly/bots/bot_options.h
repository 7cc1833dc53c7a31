#pragma once

#include "mayfly/core/time.h"

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>
#include "mayfly/client_options.h"

namespace mayfly::tool {

struct BotOptions {
  /// Each "{n}" in the join payload becomes the bot's number, starting at 1.
  ClientOptions client{};
  std::uint64_t count = 1;
  /// One for each bot, or none.
  std::vector<std::string> tokens{};
  /// Measured from when the last bot has joined or failed.
  Duration duration = std::chrono::seconds{10};
  double joins_per_second = 200;
  /// Per bot.
  double frames_per_second = 20;
};

/// Returns the exit status.
int run_bots(const BotOptions& options, bool as_json);

}  // namespace mayfly::tool
