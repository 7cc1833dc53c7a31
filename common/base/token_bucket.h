#pragma once

#include <algorithm>
#include <cstddef>

#include "mayfly/core/time.h"

namespace mayfly::detail {

/// A rate limiter that allows bursts. The balance may go negative, so no single item is ever too large to pass.
class TokenBucket {
 public:
  /// No limit.
  TokenBucket() = default;
  /// The bucket starts with one second's tokens, and holds up to `burst_time`'s worth, or one second's if greater.
  TokenBucket(std::size_t per_second, Seconds burst_time, TimePoint now)
      : per_second_(static_cast<double>(per_second)),
        most_(per_second_ * std::max(1.0, burst_time.count())),
        left_(per_second_),
        last_earned_(now) {}

  void add_tokens(TimePoint now) {
    left_ = std::min(most_, left_ + Seconds(now - last_earned_).count() * per_second_);
    last_earned_ = now;
  }
  void spend(std::size_t amount) { left_ -= static_cast<double>(amount); }
  [[nodiscard]] bool is_exhausted() const { return per_second_ != 0 && left_ < 1; }
  [[nodiscard]] bool is_full() const { return left_ >= most_; }
  [[nodiscard]] std::size_t per_second() const { return static_cast<std::size_t>(per_second_); }

 private:
  double per_second_ = 0;
  double most_ = 0;
  double left_ = 0;
  TimePoint last_earned_{};
};

}  // namespace mayfly::detail
