#include "mayfly/client.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <utility>

#include "base/printable.h"
#include "base/then.h"
#include "client_access.h"
#include "client_recorder.h"
#include "client_world.h"
#include "connector/connector.h"
#include "connector/outcome.h"
#include "connector/room_client.h"
#include "log/log_rate_limiter.h"
#include "log/logger.h"
#include "net/conditioner.h"
#include "protocol/room_messages.h"
#include "replayer.h"
#include "world/frame_hooks.h"
#include "world/replicator.h"

namespace mayfly {

using namespace detail;  // NOLINT(google-build-using-namespace): this file is the seam between the two

namespace {

/// Leaves room for the rest of Hello.
constexpr std::size_t max_join_payload_bytes = std::size_t{60} * 1024;
static_assert(max_join_payload_bytes + max_token_bytes < max_handshake_bytes);

ClientOptions checked(ClientOptions options) {
  checked_timeout(options.timeout);
  if (options.reconnect_for < Duration::zero() || options.reconnect_for > longest_timeout)
    misuse({"reconnect_for must be from 0 to 24 hours"});
  if (options.max_message_bytes > max_parsable_bytes) misuse({"max_message_bytes must be at most 1 GiB"});
  return options;
}

}  // namespace

class Client::Impl final : public FrameHooks {
 public:
  Impl(const Schema& schema, ClientOptions options, std::unique_ptr<Network> network)
      : options_(checked(std::move(options))),
        logger_(logger_or_default(options_.logger)),
        model_(SchemaAccess::model(schema)),
        connector_(with_conditions(std::move(network), options_.link_conditions), model_, session_options_of(options_)),
        session_(connector_.session()),
        scene_(SceneAccess::make(options_.loop, *this)),
        replicator_(WorldAccess::replicator(scene_.world())),
        client_world_(scene_.world(), session_, model_),
        recorder_(options_, model_, scene_, client_world_, connector_.network(), *logger_),
        // Subscribe before the game can, so that the view time is set before anything draws.
        drawing_(scene_.on<RenderScene>([this](const Frame& frame) { session_.set_view(frame.alpha); })) {
    replicator_.open(schema, session_.requests(), [this] { return connector_.network().now(); }, nullptr);
    replicator_.set_logger(*logger_);
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() override = default;

  Result<> connect(std::string url_text, std::string join_payload) {
    if (is_in_replayed_frame()) return {};
    // Allow connect() while rejoining: a game that reconnects on Disconnected cannot know that the client already is.
    if (state() != ClientState::Disconnected && !leaving_ && !is_rejoining_)
      misuse({"this client is connected: call disconnect() first"});
    if (Result<> ready = prepare(url_text, join_payload); !ready) return ready;
    options_.url = std::move(url_text);
    options_.join_payload = std::move(join_payload);
    if (!leaving_) open_next();
    return {};
  }

  Result<> join(RoomRequest room, std::string url) {
    if (is_in_replayed_frame()) return {};
    if (std::string fault = find_fault(room); !fault.empty())
      return Error{ErrorCode::InvalidArgument, std::move(fault)};
    if (url.empty()) url = options_.url;
    // The client leaves its room only once it is known that it can ask for the next.
    std::optional<RoomRequest> other = std::move(room);
    std::swap(options_.room, other);
    Result<> ready = prepare(url, options_.join_payload);
    std::swap(options_.room, other);
    if (!ready) return ready;
    disconnect();
    options_.room = std::move(other);
    return connect(std::move(url), options_.join_payload);
  }

  [[nodiscard]] const RoomInfo* room() const {
    return room_ && client_world_.has_joined() && !replayer_ ? &*room_ : nullptr;
  }
  [[nodiscard]] RoomClient& rooms() { return rooms_; }

  Result<> set_token(std::string token) {
    const auto lock = connector_.lock();
    const Destination* destination = next_destination_ ? &*next_destination_ : connector_.destination();
    if (destination != nullptr) {
      if (Result<> fit = destination->check_token(token); !fit) return fit;
    }
    options_.token = std::move(token);
    if (!next_destination_) session_.connection().set_token(options_.token);
    return {};
  }

  void disconnect() {
    if (state() == ClientState::Disconnected || is_in_replayed_frame()) return;
    start_leaving();
    if (!scene_.in_frame()) transmit();
  }

  void drain() {
    if (!client_world_.has_joined() || replayer_) {
      disconnect();
      return;
    }
    replicator_.outbox().frame.set_drain(true);
  }

  [[nodiscard]] bool synchronized() const { return client_world_.has_joined() && session_.replica()->synchronized(); }

  [[nodiscard]] ClientState state() const {
    if (client_world_.has_joined())
      return client_world_.is_reconnecting() ? ClientState::Reconnecting : ClientState::Connected;
    const auto lock = connector_.lock();
    return connector_.stream() != nullptr || replayer_ ? ClientState::Connecting : ClientState::Disconnected;
  }

  Result<> run(const std::function<bool()>& done, bool may_connect) {
    if (done && done()) return {};
    Registration signals;
    if (options_.handle_signals) {
      const auto lock = connector_.lock();
      signals = connector_.network().watch_signals(stop_signals, [this] { stop(); });
    }
    if (may_connect && state() == ClientState::Disconnected) {
      if (Result<> started = connect(options_.url, options_.join_payload); !started) return started;
    }
    bool is_done = false;
    bool was_stopped = false;
    run_then([&] { is_done = step_until(done); },
             [&] {
               was_stopped = std::exchange(stopping_, false);
               if (!is_done) stop_requested_ = false;
             });
    if (is_done) return {};
    if (done && was_stopped) return Error{ErrorCode::Stopped, "this client was told to stop"};
    return done && outcome_ ? Error{ErrorCode::ConnectionLost, "the connection ended in good order, but too soon"}
                            : outcome_;
  }

  void stop() { stop_requested_ = true; }

  void wait(Duration duration) {
    const auto lock = connector_.lock();
    Network& network = connector_.network();
    const TimePoint deadline = network.now() + duration;
    do {
      network.poll_until(std::min(deadline, network.now() + keep_alive_period));
      connector_.poll();
    } while (network.now() < deadline);
  }

  void keep_alive() override {
    const auto lock = connector_.lock();
    connector_.poll();
    recorder_.poll();
  }

  void receive(Frame& frame) override {
    const auto lock = connector_.lock();
    recorder_.poll();
    FrameTiming timing;
    if (pacer() != nullptr) {
      replayer_->begin_frame(frame);
      timing = replayer_->timing();
      notice_end_of_replay();
    } else {
      receive_ticks();
      replicator_.outgoing_requests().expire(connector_.network().now());
      const std::uint64_t interruptions = LoopAccess::interruptions(scene_.loop());
      timing = {replayer_ ? Duration{} : session_.measure_round_trip(),
                std::exchange(interruptions_, interruptions) != interruptions};
    }
    end_unseen_ = false;
    if (ChangeApplier* applier = client_world_.applier()) applier->begin_frame();
    session_.advance_clock(frame.dt, timing);
    // An engine's own loop has no Draw pass to set the view.
    if (frame.in_engine_loop) session_.set_view(1);
    recorder_.frame_started(frame.dt, timing);
  }

  void send() override {
    transmit();
    session_.end_frame();
    recorder_.frame_ended();
  }

  [[nodiscard]] FramePacer* pacer() override { return end_unseen_ ? nullptr : replayer_.get(); }

  /// Systems may still use the world and the connection as they are torn down.
  void shut_down() {
    scene_.remove_all_systems();
    start_leaving();
    transmit();
    const auto lock = connector_.lock();
    save_signal_.reset();
  }

  [[nodiscard]] const ClientOptions& options() const { return options_; }
  [[nodiscard]] Scene& scene() { return scene_; }
  [[nodiscard]] ClientWorld& client_world() { return client_world_; }
  [[nodiscard]] std::uint64_t server_tick() const { return session_.server_tick(); }
  [[nodiscard]] Capture& capture() { return recorder_; }
  [[nodiscard]] Replay* replay() { return replayer_.get(); }
  [[nodiscard]] const ServerClock& clock() { return session_.start_clock(); }
  [[nodiscard]] Traffic traffic() const {
    const auto lock = connector_.lock();
    return connector_.network().total_traffic();
  }

 private:
  [[nodiscard]] bool is_in_replayed_frame() const { return scene_.in_frame() && scene_.frame().replay && replayer_; }

  /// False if the connection ended first.
  bool step_until(const std::function<bool()>& done) {
    Loop& loop = scene_.loop();
    while (true) {
      if (stop_requested_.exchange(false)) {
        const bool is_first_stop = !std::exchange(stopping_, true);
        const bool drains = is_first_stop && is_worker() && !loop.paused();
        drains ? drain() : disconnect();
      }
      // Systems get one more frame, to see Disconnected and perhaps to connect again.
      if (end_unseen_) LoopAccess::force_frame(loop);
      scene_.step();
      if (done && !stopping_ && done()) return true;
      if (loop.paused() && is_link_broken()) receive_ticks();
      if (state() == ClientState::Disconnected && (!end_unseen_ || loop.paused())) return false;
      if (!end_unseen_ || loop.paused()) wait(loop.time_to_next_step(loop.now()));
    }
  }

  [[nodiscard]] bool is_link_broken() const {
    const auto lock = connector_.lock();
    return connector_.stream() != nullptr && connector_.stream()->is_broken();
  }

  [[nodiscard]] bool is_worker() const {
    const auto lock = connector_.lock();
    return replayer_ == nullptr && session_.is_worker();
  }

  void start_leaving() {
    next_destination_.reset();
    next_replayer_.reset();
    if (!std::exchange(leaving_, true)) requests_before_leaving_ = replicator_.outbox().frame.requests_size();
  }

  Result<> prepare(const std::string& url_text, const std::string& join_payload) {
    if (stopping_) return Error{ErrorCode::Stopped, "this client has been told to stop"};
    if (join_payload.size() > max_join_payload_bytes)
      return Error{ErrorCode::LimitExceeded, "a join payload may have at most 60 KiB"};
    return url_text.starts_with(replay_scheme) ? prepare_replay(url_text) : prepare_link(url_text);
  }

  Result<> prepare_link(const std::string& url_text) {
    Result<Destination> destination = Destination::make(url_text, options_);
    if (!destination) return destination.error();
    const auto lock = connector_.lock();
    if (const int signal = options_.capture.save_signal; signal != 0 && !save_signal_) {
      save_signal_ = connector_.network().watch_signals({&signal, 1}, [this] { recorder_.handle_save_signal(); });
    }
    if (Result<> capturing = recorder_.follow_options(); !capturing) return capturing;
    next_replayer_.reset();
    next_destination_ = std::move(*destination);
    return {};
  }

  Result<> prepare_replay(const std::string& url_text) {
    if (recorder_.running())
      return Error{ErrorCode::InvalidArgument, "a replay cannot be captured: stop the capture first"};
    try {
      next_replayer_ =
          std::make_unique<Replayer>(url_text.substr(replay_scheme.size()), options_.replay_as, client_world_);
    } catch (const CaptureError& failure) {
      return failure.error();
    }
    for (const std::string& warning : next_replayer_->warnings()) {
      if (!warning.empty()) logger_->warn("{}", warning);
    }
    next_destination_.reset();
    return {};
  }

  void open_next() {
    const auto lock = connector_.lock();
    if (next_replayer_ || next_destination_) {
      session_.connection().close();
      is_rejoining_ = false;
    }
    if (next_replayer_) {
      replicator_.outgoing_requests().set_replaying(true);
      recorder_.set_replaying(true);

      replayer_ = std::move(next_replayer_);
      replayer_->start();
    } else if (next_destination_) {
      logger_->debug("connecting to {}", options_.url);
      connector_.connect(*std::exchange(next_destination_, std::nullopt), credentials_of(options_));
    }
  }

  void receive_ticks() {
    const auto lock = connector_.lock();
    // Send changes made between frames first, before new ticks can change the authority that they were made with.
    transmit();
    connector_.poll();
    // A frame never mixes two connections, so if it has both Connected and Disconnected, they happened in that order.
    MessageStream* stream = connector_.stream();
    if (stream == nullptr || end_unseen_) return;
    session_.receive({.on_join = [this] { handle_join(); },
                      .on_changes = [this](const ChangeSet& changes) { return apply(changes); },
                      .is_full = [this] { return client_world_.applier()->is_frame_full(); }});
    if (const std::optional<Disconnected> end = stream->end()) {
      handle_disconnect(*end);
    } else if (client_world_.has_joined()) {
      client_world_.set_reconnecting(stream->is_suspended());
    }
  }

  void handle_join() {
    const Admission& admission = *session_.connection().admission();
    const Connection connection{admission.identity, options_.join_payload, connector_.stream()->address()};
    client_world_.join(connection, /*is_live=*/true);
    recorder_.joined(admission, connection);
    room_ = admission.room;
    if (room_) rooms_.note_joined(room_->name);
    // A ticket is used up, so connecting again asks for the room by its name.
    if (options_.room) options_.room->ticket.clear();
    is_rejoining_ = false;
    logger_->debug("connected to {}", connection.address);
  }

  Result<> apply(const ChangeSet& changes) {
    Result<> applied = client_world_.applier()->apply(changes);
    // The session rejects a tick that has exceeded the budget, even if all of it was applied.
    if (!applied || session_.replica()->budget().is_exceeded()) return applied;
    recorder_.received(changes);
    for (const wire::Refusal& refusal : changes.refusals()) {
      const ComponentType* type = changes.replica->model().find_component(refusal.component());
      if (type == nullptr || refusal.reason().empty() || !log_limiter_.take_line(connector_.network().now())) continue;
      logger_->warn("the server refused a write to {} of entity {}: {}", printable(type->name), refusal.entity(),
                    printable(refusal.reason()));
    }
    return applied;
  }

  void send_frame() {
    Outbox& outbox = replicator_.outbox();
    if (client_world_.has_joined()) client_world_.collect_writes();
    if (!client_world_.has_joined() || outbox.empty()) return session_.pulse();
    recorder_.sent(session_.send(outbox.frame));
    outbox.frame.Clear();
  }

  void transmit() {
    const auto lock = connector_.lock();
    const Disconnected left = client_left();
    const bool is_leaving = std::exchange(leaving_, false);
    if (replayer_) {
      replayer_->end_frame();
      is_leaving ? end_replay(left, {}) : notice_end_of_replay();
    } else if (MessageStream* stream = connector_.stream()) {
      if (is_leaving) {
        // Drop requests made after disconnect(), which then fail with Disconnected. Those in a group are sent with its
        // writes.
        auto& requests = *replicator_.outbox().frame.mutable_requests();
        const auto later = requests.begin() + std::min(requests_before_leaving_, requests.size());
        requests.erase(
            std::remove_if(later, requests.end(), [](const wire::Request& request) { return request.group() == 0; }),
            requests.end());
      }
      send_frame();
      if (!is_leaving) return;
      stream->close(left);
      handle_disconnect(left);
    } else {
      replicator_.discard_frame();
      replicator_.outgoing_requests().resolve_all(CommandStatus::Disconnected, "this client is not connected");
    }
    open_next();
  }

  void handle_disconnect(const Disconnected& end) {
    const bool was_connected = client_world_.has_joined();
    // Only debug level: the game already learns of this through Disconnected and run().
    logger_->debug("{}", describe_end(end, was_connected, connector_.stream()->address()));
    outcome_ = outcome_of(end, was_connected, connector_.stream()->address());
    end.reason == DisconnectReason::ClientLeft ? session_.connection().close()
                                               : session_.connection().drop_ended_stream();
    is_rejoining_ = connector_.stream() != nullptr;
    // The game never saw Connected for the lost session, so do not report its end.
    if (is_rejoining_ && !was_connected) return;
    recorder_.left(end);
    client_world_.leave(end);
    end_unseen_ = true;
  }

  void notice_end_of_replay() {
    const std::optional<Result<>> outcome = replayer_->outcome();
    if (outcome)
      end_replay({DisconnectReason::ReplayEnded, *outcome ? "the capture is over" : outcome->error().message},
                 *outcome);
  }

  void end_replay(const Disconnected& end, const Result<>& outcome) {
    // A capture that ends with its own Disconnected needs no second one.
    if (!outcome || !replayer_->has_left()) client_world_.leave(end);
    outcome_ = outcome;
    replayer_.reset();
    replicator_.outgoing_requests().set_replaying(false);
    recorder_.set_replaying(false);
    end_unseen_ = true;
  }

  ClientOptions options_;
  std::shared_ptr<spdlog::logger> logger_;
  std::atomic<bool> stop_requested_ = false;
  std::shared_ptr<const SchemaModel> model_;
  Connector connector_;
  ClientSession& session_;
  RoomClient rooms_{connector_, options_};
  std::optional<RoomInfo> room_;
  Scene scene_;
  Replicator& replicator_;
  ClientWorld client_world_;
  ClientRecorder recorder_;
  Subscription drawing_;
  LogRateLimiter log_limiter_;
  std::uint64_t interruptions_ = 0;
  Registration save_signal_;
  std::unique_ptr<Replayer> replayer_;

  /// The next connection, to open once the current one has closed.
  std::optional<Destination> next_destination_;
  std::unique_ptr<Replayer> next_replayer_;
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

Client::Client(const Schema& schema, ClientOptions options)
    : Client(schema, std::move(options), make_socket_network()) {}

Client::Client(const Schema& schema, ClientOptions options, std::unique_ptr<Network> network)
    : impl_(std::make_unique<Impl>(schema, std::move(options), std::move(network))) {}

Client::~Client() { impl_->shut_down(); }

Result<> Client::connect() { return impl_->connect(impl_->options().url, impl_->options().join_payload); }

Result<> Client::connect(std::string url, std::string join_payload) {
  return impl_->connect(std::move(url), std::move(join_payload));
}

Result<> Client::join(RoomRequest room, std::string url) { return impl_->join(std::move(room), std::move(url)); }
const RoomInfo* Client::room() const { return impl_->room(); }
Matchmaking& Client::rooms() { return impl_->rooms(); }
void Client::wait_until(const std::function<bool()>& is_ready) { impl_->rooms().wait_until(is_ready); }

Result<> Client::set_token(std::string token) { return impl_->set_token(std::move(token)); }
void Client::disconnect() { impl_->disconnect(); }

void Client::drain() { impl_->drain(); }

bool Client::synchronized() const { return impl_->synchronized(); }

ClientState Client::state() const { return impl_->state(); }

Result<> Client::run() { return impl_->run({}, /*may_connect=*/true); }

Result<> Client::run_until(const std::function<bool()>& done) { return impl_->run(done, /*may_connect=*/true); }

void Client::require_able_to_ask() {
  if (scene().in_frame()) misuse({"ask() runs frames, so it cannot be called in one: use World::request()"});
  if (scene().loop().paused() || replay() != nullptr)
    misuse({"no response would come: the client is paused or replaying"});
}

void Client::run_for_response(const std::function<bool()>& has_come) {
  // With no connection a run is one step, and the response is in the frame after the request's.
  while (!has_come()) {
    require_able_to_ask();
    if (state() == ClientState::Disconnected) LoopAccess::force_frame(scene().loop());
    std::ignore = impl_->run(has_come, /*may_connect=*/false);
  }
}

void Client::stop() { impl_->stop(); }

Scene& Client::scene() { return impl_->scene(); }

void Client::wait(Duration duration) { impl_->wait(duration); }

std::uint64_t Client::server_tick() const { return impl_->server_tick(); }

Traffic Client::traffic() const { return impl_->traffic(); }
Capture& Client::capture() { return impl_->capture(); }
Replay* Client::replay() { return impl_->replay(); }
const ServerClock& Client::server_clock() { return impl_->clock(); }

ClientWorld& ClientAccess::client_world(Client& client) { return client.impl_->client_world(); }
FramePacer* ClientAccess::pacer(Client& client) { return client.impl_->pacer(); }
const ClientOptions& ClientAccess::options(const Client& client) { return client.impl_->options(); }

std::string_view to_string(ClientState state) {
  constexpr std::array names{"Disconnected", "Connecting", "Connected", "Reconnecting"};
  return names.at(static_cast<std::size_t>(state));
}

}  // namespace mayfly
