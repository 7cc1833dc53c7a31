#pragma once

#include "mayfly/core/time.h"

namespace mayfly {

/// The time that drives a loop. Timeouts on the network always follow real time, or a test network's.
class Clock {
 public:
  virtual ~Clock() = default;
  [[nodiscard]] virtual TimePoint now() const = 0;
};

/// Moves only when told to.
class ManualClock final : public Clock {
 public:
  [[nodiscard]] TimePoint now() const override { return now_; }
  void advance(Duration duration) { now_ += duration; }

 private:
  TimePoint now_{};
};

}  // namespace mayfly
