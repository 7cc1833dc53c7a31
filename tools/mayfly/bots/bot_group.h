#pragma once

#include <deque>
#include <optional>

#include "bot.h"
#include "bot_options.h"

namespace mayfly::tool {

/// Starts bots at a fixed rate, and disconnects them all at the end of the run.
class BotGroup {
 public:
  BotGroup(detail::Network& network, detail::Destination destination, BotOptions options);

  /// Never blocks.
  void step();
  void leave();
  [[nodiscard]] bool is_over() const { return is_over_; }
  /// A bot's byte counts are added when the bot ends.
  [[nodiscard]] const BotStats& stats() const { return shared_.stats; }

 private:
  detail::Destination destination_;
  BotOptions options_;
  Bot::Shared shared_;
  std::deque<Bot> bots_;
  TimePoint started_at_;
  std::optional<TimePoint> deadline_;
  bool is_over_ = false;
};

}  // namespace mayfly::tool
