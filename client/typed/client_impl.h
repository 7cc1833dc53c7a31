#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "client_recorder.h"
#include "client_world.h"
#include "connector/connector.h"
#include "connector/room_client.h"
#include "log/log_rate_limiter.h"
#include "mayfly/client.h"
#include "replayer.h"
#include "world/frame_hooks.h"
#include "world/replicator.h"

namespace mayfly {

class Client::Impl final : public detail::FrameHooks {
 public:
  Impl(const Schema& schema, ClientOptions options, std::unique_ptr<detail::Network> network);
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() override = default;

  Result<> connect(std::string url_text, std::string join_payload);
  Result<> join(RoomRequest room, std::string url);
  [[nodiscard]] const RoomInfo* room() const {
    return room_ && client_world_.has_joined() && !replayer_ ? &*room_ : nullptr;
  }
  [[nodiscard]] detail::RoomClient& rooms() { return rooms_; }

  Result<> set_token(std::string token);
  void disconnect();
  void drain();
  [[nodiscard]] bool synchronized() const { return client_world_.has_joined() && session_.replica()->synchronized(); }

  [[nodiscard]] ClientState state() const;
  Result<> run(const std::function<bool()>& done, bool may_connect);
  void stop() { stop_requested_ = true; }

  void wait(Duration duration);
  void keep_alive() override;
  void receive(Frame& frame) override;
  void send() override;
  [[nodiscard]] detail::FramePacer* pacer() override { return end_unseen_ ? nullptr : replayer_.get(); }

  /// Systems may still use the world and the connection as they are torn down.
  void shut_down();
  [[nodiscard]] const ClientOptions& options() const { return options_; }
  [[nodiscard]] Scene& scene() { return scene_; }
  [[nodiscard]] detail::ClientWorld& client_world() { return client_world_; }
  [[nodiscard]] std::uint64_t server_tick() const { return session_.server_tick(); }
  [[nodiscard]] Capture& capture() { return recorder_; }
  [[nodiscard]] Replay* replay() { return replayer_.get(); }
  [[nodiscard]] const ServerClock& clock() { return session_.start_clock(); }
  [[nodiscard]] Traffic traffic() const;

 private:
  [[nodiscard]] bool is_in_replayed_frame() const { return scene_.in_frame() && scene_.frame().replay && replayer_; }

  /// False if the connection ended first.
  bool step_until(const std::function<bool()>& done);
  [[nodiscard]] bool is_link_broken() const;
  [[nodiscard]] bool is_worker() const;
  void start_leaving();
  Result<> prepare(const std::string& url_text, const std::string& join_payload);
  Result<> prepare_link(const std::string& url_text);
  Result<> prepare_replay(const std::string& url_text);
  void open_next();
  void receive_ticks();
  void handle_join();
  Result<> apply(const detail::ChangeSet& changes);
  void send_frame();
  void transmit();
  void handle_disconnect(const Disconnected& end);
  void notice_end_of_replay();
  void end_replay(const Disconnected& end, const Result<>& outcome);

  ClientOptions options_;
  std::shared_ptr<spdlog::logger> logger_;
  std::atomic<bool> stop_requested_ = false;
  std::shared_ptr<const detail::SchemaModel> model_;
  detail::Connector connector_;
  detail::ClientSession& session_;
  detail::RoomClient rooms_{connector_, options_};
  std::optional<RoomInfo> room_;
  Scene scene_;
  detail::Replicator& replicator_;
  detail::ClientWorld client_world_;
  detail::ClientRecorder recorder_;
  Subscription drawing_;
  detail::LogRateLimiter log_limiter_;
  std::uint64_t interruptions_ = 0;
  detail::Registration save_signal_;
  std::unique_ptr<detail::Replayer> replayer_;

  /// The next connection, to open once the current one has closed.
  std::optional<detail::Destination> next_destination_;
  std::unique_ptr<detail::Replayer> next_replayer_;
  bool leaving_ = false;
  /// The client is joining a new session automatically, after SessionLost.
  bool is_rejoining_ = false;
  /// While leaving, the number of this frame's requests that were made before disconnect().
  int requests_before_leaving_ = 0;
  /// run() has been told to stop.
  bool stopping_ = false;
  /// Disconnected has been posted, but no frame has shown it yet.
  bool end_unseen_ = false;

  Result<> outcome_;
};

}  // namespace mayfly
