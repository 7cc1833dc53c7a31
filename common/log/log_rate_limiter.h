#pragma once

#include "base/token_bucket.h"

namespace mayfly::detail {

/// For lines that a stranger can cause, who must not be able to fill the disk through the log.
class LogRateLimiter {
 public:
  [[nodiscard]] bool take_line(TimePoint now) {
    lines_.earn(now);
    if (lines_.is_spent()) return false;
    lines_.spend(1);
    return true;
  }

  /// Whether no line has been taken for a while.
  [[nodiscard]] bool is_rested(TimePoint now) {
    lines_.earn(now);
    return lines_.is_full();
  }

 private:
  TokenBucket lines_{20, Seconds(1), {}};
};

}  // namespace mayfly::detail
