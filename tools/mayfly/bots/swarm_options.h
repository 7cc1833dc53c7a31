#pragma once

#include <mayfly/core/time.h>

#include <chrono>
#include <cstdint>
#include <string>

namespace mayfly::tool {

struct SwarmOptions {
  std::string url{};
  std::uint64_t count = 1;
  /// Each "{n}" in it becomes the bot's number, from 1.
  std::string join_payload{};
  /// From when the last bot has joined or failed.
  Duration duration = std::chrono::seconds{10};
  double joins_per_second = 200;
  /// From each bot.
  double frames_per_second = 20;
};

}  // namespace mayfly::tool
