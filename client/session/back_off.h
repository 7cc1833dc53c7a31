#pragma once

#include <algorithm>
#include <cstdint>
#include <random>

#include "mayfly/core/time.h"

namespace mayfly::detail {

/// Exponential back-off with jitter, for reconnecting.
class BackOff {
 public:
  /// Clients that lost one server at once must not all come back at once, so each needs its own seed.
  explicit BackOff(std::uint64_t seed = 0) : random_(static_cast<std::uint32_t>(seed)) {}

  [[nodiscard]] bool is_due(TimePoint now) const { return now >= due_; }

  /// Short at first, since a network that has just changed drops packets silently.
  [[nodiscard]] Duration attempt_timeout() const { return std::chrono::seconds{2} * (1 << std::min(failures_, 3)); }

  void note_failure(TimePoint now) {
    const Duration longest = std::chrono::milliseconds{125} * (1 << std::min(failures_++, 4));
    due_ = now + longest / 2 + longest / 2 * static_cast<int>(random_() % 100) / 100;
  }

  /// Imposes a short delay, so that a link that fails again at once is not retried in a tight loop.
  void note_success(TimePoint now) {
    failures_ = 0;
    due_ = now + std::chrono::milliseconds{100};
  }

 private:
  std::minstd_rand random_;
  int failures_ = 0;
  TimePoint due_{};
};

}  // namespace mayfly::detail
