#pragma once

#include <memory>
#include <optional>

#include "mayfly/client.h"
#include "mayfly/interpolation/interpolated.h"
#include "mayfly/latency/interpolator.h"

namespace mayfly::detail {

/// The part of InterpolationSystem that does not depend on the game's types.
class WorldInterpolator {
 public:
  struct Types {
    ShownType shown;
    // Set if `shown` is Position.
    std::optional<ShownType> rotation{};
    std::optional<ShownType> parent{};
  };

  /// `delays_lifetime` is as in InterpolationOptions.
  WorldInterpolator(Client& client, const Types& types, const Interpolator::Options& options, bool delays_lifetime);
  WorldInterpolator(const WorldInterpolator&) = delete;
  WorldInterpolator& operator=(const WorldInterpolator&) = delete;
  ~WorldInterpolator();

  void begin_frame(const Frame& frame);
  /// Follows the filters, and reads the values that this client writes or predicts.
  void take_local_values();
  void draw(Seconds dt, double alpha);
  /// Ignores the server's changes until the next begin_frame(), which starts afresh.
  void suspend();
  /// Removes every Interpolated component.
  void clear();

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace mayfly::detail
