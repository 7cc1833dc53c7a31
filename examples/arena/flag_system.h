#pragma once

#include <mayfly/common.h>

namespace arena {

/// Carries the flag and answers those who snatch at it. It runs on every peer, and acts on the one with authority.
class FlagSystem final : public mayfly::System {
 public:
  void update(mayfly::World& world, const mayfly::Frame& frame) override;

 private:
  mayfly::Seconds safe_until_{};
};

}  // namespace arena
