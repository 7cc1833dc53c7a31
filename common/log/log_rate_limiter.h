#pragma once

#include "base/token_bucket.h"

namespace mayfly::detail {

/// Limits log lines that a remote peer can trigger, so that it cannot fill the disk.
class LogRateLimiter {
 public:
  [[nodiscard]] bool take_line(TimePoint now) {
    lines_.add_tokens(now);
    if (lines_.is_exhausted()) return false;
    lines_.spend(1);
    return true;
  }

  /// True if no line has been logged recently, so the bucket is full.
  [[nodiscard]] bool is_idle(TimePoint now) {
    lines_.add_tokens(now);
    return lines_.is_full();
  }

 private:
  TokenBucket lines_{20, Seconds(1), {}};
};

}  // namespace mayfly::detail
