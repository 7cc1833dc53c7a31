#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "capture/recorder.h"
#include "event_log.h"
#include "mayfly/server.h"
#include "replica/tick_encoder.h"
#include "router.h"
#include "session.h"

namespace mayfly::detail {

/// Gathers each tick into one record, for a capture or for a re-run to compare.
class ServerRecorder final : public Recorder, public Router::Witness {
 public:
  /// What it reads of the server.
  struct Sources {
    const ServerOptions& options;
    const std::string& session_id;
    Scene& scene;
    const Network& network;
    Journal& journal;
    const Router& router;
    const std::vector<std::unique_ptr<Session>>& sessions;
  };

  ServerRecorder(Sources sources, std::shared_ptr<const SchemaModel> model, spdlog::logger& logger);

  /// Is given every tick from the first, whether or not anything is recording.
  void tap(std::function<void(const capture::ServerTick&)> on_tick) { tap_ = std::move(on_tick); }
  /// Whether the calls below keep anything.
  [[nodiscard]] bool is_active() const { return is_recording() || tap_; }

  void joined(Session& client);
  void begin_tick(std::uint64_t tick, capture::ServerTick::Cause cause, Seconds dt, TimePoint now);
  static void stepped(Session& client);
  static void heard(Session& client, std::string_view frame);
  void left(Session& client, const Disconnected& why);
  void authority_changed(PeerId peer, RowRef row, Authority authority);

  /// `view` is null for a client that was sent the whole world. Several threads may call it at once.
  void sent(Session& client, const TickEncoder::ViewChanges* view, std::span<const TickEncoder::TableSize> sizes,
            const EventLog& events, const EventLog::Selection& picked);
  /// Call it before the journal's tick ends. `world` is a Tick with the number and all of the state.
  void sent_all(std::initializer_list<std::string_view> world, const EventLog& events, TimePoint now);
  /// Call it after.
  void end_tick();

 private:
  struct AuthorityNews {
    PeerId peer;
    RowRef row;
    Authority authority;
  };

  void describe(capture::Header& header) const override;
  void describe(capture::Keyframe& keyframe) override;
  [[nodiscard]] bool is_in_frame() const override { return is_in_tick_; }
  [[nodiscard]] bool is_settled() const override { return tick_number_ == 0 || sources_.journal.is_blank(); }
  [[nodiscard]] std::uint64_t tick() const override { return tick_number_; }
  [[nodiscard]] TimePoint now() const override { return sources_.network.now(); }

  void called(PeerId caller, const wire::Request& request) override;
  void answered(PeerId caller, std::uint64_t id, CommandStatus status, std::string_view payload) override;

  void describe(const Session& client, capture::Joined& joined) const;
  void describe(const TickEncoder::ViewChanges& view, capture::ClientTick& news) const;
  static void describe(PeerId caller, const wire::Request& request, capture::Call& call);
  static void add_traffic(Session& client);
  void forget_tick();
  void count(const EventLog::Entry& event, std::size_t clients);
  void count(std::uint32_t table, std::size_t bytes);

  Sources sources_;
  std::function<void(const capture::ServerTick&)> tap_;
  std::uint64_t tick_number_ = 0;
  bool is_in_tick_ = false;

  /// Reused, so that a warm tick allocates nothing.
  capture::ServerTick tick_;
  std::vector<AuthorityNews> authority_news_;
  /// Guards the three below while clients are sent their ticks.
  std::mutex counting_;
  /// By table.
  std::vector<std::uint64_t> table_bytes_;
  std::vector<std::uint32_t> counted_tables_;
  std::size_t clients_with_all_events_ = 0;
};

}  // namespace mayfly::detail
