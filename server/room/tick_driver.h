#pragma once

#include "mayfly/capture.pb.h"
#include "world/frame_hooks.h"

namespace mayfly::detail {

class TickProcessor;

/// Replaces a room's clients and its loop during a re-run.
class TickDriver : public FramePacer {
 public:
  /// Supplies the input of the tick that is about to begin, and returns its dt.
  virtual Seconds feed(TickProcessor& processor) = 0;
  virtual void before_sending() = 0;
  virtual void observe(const capture::ServerTick& tick) = 0;
};

}  // namespace mayfly::detail
