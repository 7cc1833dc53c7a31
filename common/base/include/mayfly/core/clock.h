#pragma once

#include "mayfly/core/time.h"

namespace mayfly {

/// The time source of a frame loop. Network timeouts ignore it, and use real time or a test network's time.
class Clock {
 public:
  virtual ~Clock() = default;
  [[nodiscard]] virtual TimePoint now() const = 0;
};

/// A clock that moves only through advance().
class ManualClock final : public Clock {
 public:
  [[nodiscard]] TimePoint now() const override { return now_; }
  void advance(Duration duration) { now_ += duration; }

 private:
  TimePoint now_{};
};

}  // namespace mayfly
