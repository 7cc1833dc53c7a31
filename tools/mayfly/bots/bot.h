#pragma once

#include "mayfly/wire.pb.h"

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "bot_stats.h"
#include "connector/destination.h"
#include "protocol/message_stream.h"
#include "schema/model.h"

namespace mayfly::tool {

/// A client that reads its ticks and keeps no world, so that one process can run thousands. It sends empty frames, and
/// gives up authority as soon as it is asked to.
class Bot {
 public:
  /// What the bots of a swarm have in common.
  struct Shared {
    detail::Network& network;
    Seconds frame_period;
    BotStats stats{};
    /// A schema with nothing in it is compatible with every other.
    std::shared_ptr<const detail::SchemaModel> model = std::make_shared<const detail::SchemaModel>("");
    wire::Tick tick{};
    std::mt19937 random{1};
  };

  /// Starts to connect.
  Bot(Shared& shared, const detail::Destination& destination, const ClientOptions& options);

  /// Poll the network first.
  void step();
  void leave();
  [[nodiscard]] bool has_joined() const { return joined_at_.has_value(); }
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  [[nodiscard]] bool follow(const wire::Tick& tick, TimePoint now);
  void follow_authority(const wire::Tick& tick);
  void send_frame(TimePoint now);
  void end();

  Shared& shared_;
  detail::MessageStream stream_;
  TimePoint started_at_;
  bool is_admitted_ = false;
  std::optional<TimePoint> joined_at_;
  Traffic traffic_to_join_;
  bool has_ended_ = false;

  TimePoint next_frame_{};
  wire::PeerFrame frame_;
  std::uint64_t applied_frame_ = 0;
  /// When each frame after that one was sent.
  std::deque<TimePoint> frames_in_flight_;
  /// By entity and component.
  std::map<std::pair<std::uint64_t, std::uint32_t>, std::uint64_t> epochs_;
};

}  // namespace mayfly::tool
