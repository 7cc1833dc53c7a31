#pragma once

#include <fmt/chrono.h>

#include <chrono>
#include <string>

namespace mayfly::detail {

/// A UTC timestamp for use in file names: 20260131T235959.123Z.
inline std::string time_stamp(std::chrono::system_clock::time_point time = std::chrono::system_clock::now()) {
  return fmt::format("{:%Y%m%dT%H%M%S}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(time)),
                     time.time_since_epoch() / std::chrono::milliseconds{1} % 1000);
}

}  // namespace mayfly::detail
