#pragma once

#include <functional>
#include <utility>

#include "movement.h"

namespace arena {

/// Flies the rockets that this peer may write: all of them on the server, and a client's predicted ones until the
/// server's take them over.
class RocketSystem final : public mayfly::System {
 public:
  using Explode = std::function<void(mayfly::World& world, mayfly::Entity rocket)>;

  /// A client has no `explode`, and its rockets wait where they hit.
  explicit RocketSystem(const mayfly::CollisionSystem& walls, Explode explode = {})
      : walls_(walls), explode_(std::move(explode)) {}

  void update(mayfly::World& world, const mayfly::Frame& frame) override;

 private:
  const mayfly::CollisionSystem& walls_;
  Explode explode_;
};

}  // namespace arena
