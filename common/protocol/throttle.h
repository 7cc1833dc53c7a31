#pragma once

#include <optional>
#include <string>

#include "base/token_bucket.h"

namespace mayfly::detail {

/// Rate-limits reading from a peer. A burst, as after a stall, is delayed but not dropped. has_held_back_for() detects
/// a peer that stays over the limit.
class Throttle {
 public:
  Throttle() = default;
  /// The burst allowance is `longest_outage` of traffic at these rates, since that much may arrive after a reconnect.
  Throttle(std::size_t messages_per_second, std::size_t bytes_per_second, Duration longest_outage, TimePoint now)
      : messages_(messages_per_second, longest_outage, now), bytes_(bytes_per_second, longest_outage, now) {}

  void set_disabled(bool lifted) { is_disabled_ = lifted; }

  void spend(std::size_t messages, std::size_t bytes) {
    if (is_disabled_) return;
    messages_.spend(messages);
    bytes_.spend(bytes);
  }

  /// True if reading must wait. Call it only when there is input to read.
  [[nodiscard]] bool holds_back(TimePoint now) {
    messages_.add_tokens(now);
    bytes_.add_tokens(now);
    if (is_disabled_ || (!messages_.is_exhausted() && !bytes_.is_exhausted())) return false;
    if (!holding_since_) holding_since_ = now;
    return true;
  }

  /// The most bytes worth reading from the socket at once.
  [[nodiscard]] std::size_t max_read_size() const {
    constexpr std::size_t least = std::size_t{64} * 1024;
    return is_disabled_ || bytes_.per_second() == 0 ? SIZE_MAX : std::max(least, bytes_.per_second() / 4);
  }

  void note_caught_up() { holding_since_.reset(); }

  [[nodiscard]] bool has_held_back_for(Duration duration, TimePoint now) const {
    return holding_since_ && now - *holding_since_ >= duration;
  }

  /// Names the limit that was reached.
  [[nodiscard]] std::string describe() const {
    return messages_.is_exhausted() ? std::to_string(messages_.per_second()) + " messages a second"
                                    : std::to_string(bytes_.per_second()) + " bytes a second";
  }

 private:
  TokenBucket messages_;
  TokenBucket bytes_;
  std::optional<TimePoint> holding_since_;
  bool is_disabled_ = false;
};

}  // namespace mayfly::detail
