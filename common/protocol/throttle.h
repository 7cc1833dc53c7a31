#pragma once

#include <optional>
#include <string>

#include "base/token_bucket.h"

namespace mayfly::detail {

/// Paces what is read from a peer. A burst, as after a stall, is only slowed down, so nothing is lost; but a peer that
/// never lets up is found out.
class Throttle {
 public:
  Throttle() = default;
  /// All that a peer within the rates did during its longest outage may come at once.
  Throttle(std::size_t messages_per_second, std::size_t bytes_per_second, Duration longest_outage, TimePoint now)
      : messages_(messages_per_second, longest_outage, now), bytes_(bytes_per_second, longest_outage, now) {}

  void set_lifted(bool lifted) { is_lifted_ = lifted; }

  void spend(std::size_t messages, std::size_t bytes) {
    if (is_lifted_) return;
    messages_.spend(messages);
    bytes_.spend(bytes);
  }

  /// Whether reading must wait. Ask only when there is something to read.
  [[nodiscard]] bool holds_back(TimePoint now) {
    messages_.add_tokens(now);
    bytes_.add_tokens(now);
    if (is_lifted_ || (!messages_.is_exhausted() && !bytes_.is_exhausted())) return false;
    if (!holding_since_) holding_since_ = now;
    return true;
  }

  /// The most that is worth taking from the socket in one go.
  [[nodiscard]] std::size_t largest_helping() const {
    constexpr std::size_t least = std::size_t{64} * 1024;
    return is_lifted_ || bytes_.per_second() == 0 ? SIZE_MAX : std::max(least, bytes_.per_second() / 4);
  }

  void note_caught_up() { holding_since_.reset(); }

  [[nodiscard]] bool has_held_back_for(Duration duration, TimePoint now) const {
    return holding_since_ && now - *holding_since_ >= duration;
  }

  /// The limit that holds it back.
  [[nodiscard]] std::string describe() const {
    return messages_.is_exhausted() ? std::to_string(messages_.per_second()) + " messages a second"
                                    : std::to_string(bytes_.per_second()) + " bytes a second";
  }

 private:
  TokenBucket messages_;
  TokenBucket bytes_;
  std::optional<TimePoint> holding_since_;
  bool is_lifted_ = false;
};

}  // namespace mayfly::detail
