#pragma once

#include <functional>

#include "base/registration.h"

namespace mayfly::detail {

/// Runs slow work, such as a handshake's signature, away from the thread that polls a network.
class WorkQueue {
 public:
  virtual ~WorkQueue() = default;

  /// Calls `work` on another thread, in the order of submission, and then `done` from a poll. `work` must not throw.
  ///
  /// Destroying the registration cancels the calls that have not begun, and does not wait. So `work` must share
  /// ownership of everything that it uses.
  [[nodiscard]] virtual Registration submit(std::function<void()> work, std::function<void()> done) = 0;
};

}  // namespace mayfly::detail
