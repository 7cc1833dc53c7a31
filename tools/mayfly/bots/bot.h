#pragma once

#include "mayfly/wire.pb.h"

#include <deque>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "bot_stats.h"
#include "connector/destination.h"
#include "session/client_session.h"

namespace mayfly::tool {

/// A client that receives ticks but keeps no world, so that one process can run thousands. A bot sends empty frames,
/// and releases authority as soon as the server asks.
class Bot {
 public:
  /// State shared by a group of bots.
  struct Shared {
    detail::Network& network;
    Seconds frame_period;
    BotStats stats{};
    /// Starts as the empty schema, which is compatible with any server. Then holds the server's schema, so that bots
    /// share one copy.
    std::shared_ptr<const detail::SchemaModel> model = std::make_shared<const detail::SchemaModel>("");

    std::mt19937 random{1};
  };

  /// Starts to connect.
  Bot(Shared& shared, const detail::Destination& destination, detail::Credentials credentials);

  /// Poll the network first.
  void step();
  void leave();
  [[nodiscard]] bool has_joined() const { return joined_at_.has_value(); }
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  [[nodiscard]] detail::MessageStream& stream() const { return *session_.connection().stream(); }
  void handle(const detail::ChangeSet& changes);
  void send_frame(TimePoint now);
  void end();

  Shared& shared_;
  detail::ClientSession session_;
  TimePoint started_at_;

  std::optional<TimePoint> joined_at_;
  Traffic traffic_to_join_;
  bool has_ended_ = false;

  TimePoint next_frame_{};
  /// The number and send time of each unacknowledged frame.
  std::deque<std::pair<std::uint64_t, TimePoint>> frames_in_flight_;
};

}  // namespace mayfly::tool
