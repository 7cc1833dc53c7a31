#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "byte_counts.h"
#include "capture/recorder.h"
#include "interest/interests.h"
#include "mayfly/frame/scene.h"
#include "mayfly/server_options.h"
#include "peers/entity_store.h"
#include "protocol/tick_encoder.h"
#include "replication/remote_peer.h"
#include "routing/event_log.h"
#include "routing/router.h"

namespace mayfly::detail {

/// Gathers each tick into one record, for a capture or for a re-run to compare.
class ServerRecorder final : public Recorder, public Router::Observer {
 public:
  /// The parts of the server that the recorder reads.
  struct Sources {
    const ServerOptions& options;
    const std::string& session_id;
    Scene& scene;
    const Clock& clock;
    Journal& journal;
    const Router& router;
    const Interests& interests;
    const std::vector<std::unique_ptr<RemotePeer>>& clients;
  };

  ServerRecorder(Sources sources, std::shared_ptr<const SchemaModel> model, spdlog::logger& logger);

  /// `on_tick` is called for every tick from the first, even if nothing is recording.
  void tap(std::function<void(const capture::ServerTick&)> on_tick) { tap_ = std::move(on_tick); }
  /// For a world that servers share. A capture then starts after the first tick, whose number may be any.
  void note_server(ServerId server) { server_ = server; }
  /// Call it whenever the store or a world file has filled the world, before the first tick.
  void note_store(const EntityStore& store);
  /// Where to record what the store answers in this tick. Null unless there is a store and the tick is recorded.
  [[nodiscard]] capture::StoreAnswers* store_answers() {
    return has_store_ && is_active() ? tick_.mutable_store() : nullptr;
  }
  using Recorder::is_recording;
  /// If false, the calls below record nothing.
  [[nodiscard]] bool is_active() const { return is_recording() || tap_; }

  void joined(RemotePeer& client);
  void begin_tick(std::uint64_t tick, capture::ServerTick::Cause cause, Seconds dt, TimePoint now);
  static void stepped(RemotePeer& client) { client.recorded.stepped = true; }
  static void received_frame(RemotePeer& client, std::string_view frame);
  void left(RemotePeer& client, const Disconnected& why);
  void authority_changed(PeerId peer, RowRef row, Authority authority);

  /// `view` is null for a client that was sent the whole world. Several threads may call it at once, each with its own
  /// `scratch`.
  void sent(RemotePeer& client, const TickEncoder::ViewChanges* view, const EventLog::Selection& picked,
            capture::ClientTick& scratch);
  /// Call it before the journal's tick ends. `world` is a Tick with the number and all of the state.
  void sent_all(std::initializer_list<std::string_view> world, const EventLog& events, ByteCounts& bytes,
                TimePoint now);
  /// Call it after the journal's tick ends.
  void end_tick();

 private:
  struct AuthorityNotice {
    PeerId peer;
    RowRef row;
    Authority authority;
  };

  void describe(capture::Header& header) const override;
  void describe(capture::Keyframe& keyframe) override;
  [[nodiscard]] bool is_in_frame() const override { return is_in_tick_; }
  [[nodiscard]] bool is_settled() const override {
    return tick_number_ == 0 ? server_ == 0 : sources_.journal.is_blank();
  }
  [[nodiscard]] std::uint64_t tick() const override { return tick_number_; }
  [[nodiscard]] TimePoint now() const override { return sources_.clock.now(); }

  void called(PeerId caller, const wire::Request& request) override;
  void answered(PeerId caller, std::uint64_t id, CommandStatus status, std::string_view payload) override;

  void describe(const RemotePeer& client, capture::Joined& joined) const;
  void describe(const TickEncoder::ViewChanges& view, capture::ClientTick& client_tick) const;
  void describe_interest(const RemotePeer& client, capture::ClientTick& client_tick) const;
  static void describe(PeerId caller, const wire::Request& request, capture::Call& call);
  /// Completes `client_tick` and moves it to the client's part of the tick.
  static void finish_client_tick(RemotePeer& client, capture::ClientTick& client_tick);
  void note_owners();
  void forget_tick();
  [[nodiscard]] bool is_keyframe_quick() const;

  Sources sources_;
  std::function<void(const capture::ServerTick&)> tap_;
  std::uint64_t tick_number_ = 0;
  bool is_in_tick_ = false;
  bool has_store_ = false;
  ServerId server_ = 0;
  capture::StoreAnswers first_answers_;

  /// Reused, so that a steady-state tick allocates nothing.
  capture::ServerTick tick_;
  /// The tick's `clients`, already encoded: as messages, their many small lists would each be a cache miss.
  std::vector<std::string> client_ticks_;
  capture::ClientTick scratch_;
  std::string encoded_tick_;
  std::vector<AuthorityNotice> authority_notices_;
};

}  // namespace mayfly::detail
