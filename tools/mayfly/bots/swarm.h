#pragma once

#include <deque>
#include <optional>

#include "bots/bot.h"
#include "bots/swarm_options.h"

namespace mayfly::tool {

/// Starts bots at a steady rate, and has them all leave when the time is up.
class Swarm {
 public:
  Swarm(detail::Network& network, detail::Destination destination, SwarmOptions options);

  /// Never blocks.
  void step();
  void leave();
  [[nodiscard]] bool is_over() const { return is_over_; }
  /// Bytes are added as bots end.
  [[nodiscard]] const Tally& tally() const { return shared_.tally; }

 private:
  detail::Destination destination_;
  SwarmOptions options_;
  Bot::Shared shared_;
  std::deque<Bot> bots_;
  TimePoint started_at_;
  std::optional<TimePoint> deadline_;
  bool is_over_ = false;
};

}  // namespace mayfly::tool
