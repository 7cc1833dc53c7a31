#pragma once

#include <chrono>

namespace mayfly {

using Duration = std::chrono::steady_clock::duration;
using TimePoint = std::chrono::steady_clock::time_point;

/// Game time, where fractions matter: `velocity * frame.dt.count()`.
using Seconds = std::chrono::duration<double>;

}  // namespace mayfly
