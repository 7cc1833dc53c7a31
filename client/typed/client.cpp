#include "mayfly/client.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <utility>

#include "base/then.h"
#include "client_recorder.h"
#include "clock_driver.h"
#include "connector/connector.h"
#include "connector/outcome.h"
#include "exchange.h"
#include "log/logger.h"
#include "net/conditioner.h"
#include "presence.h"
#include "replayer.h"
#include "world/frame_hooks.h"
#include "world/replicator.h"

namespace mayfly {

using namespace detail;  // NOLINT(google-build-using-namespace): this file is the seam between the two

namespace {

/// Leaves room for the rest of Hello.
constexpr std::size_t max_join_payload_bytes = std::size_t{60} * 1024;
static_assert(max_join_payload_bytes + max_token_bytes < max_handshake_bytes);

constexpr std::string_view replay_scheme = "replay://";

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
        connector_(with_conditions(std::move(network), options_.link_conditions), model_),
        scene_(options_.loop, this),
        replicator_(WorldAccess::replicator(scene_.world())),
        presence_(scene_.world(), {options_.max_list_entries, options_.max_world_bytes, model_}),
        clock_(scene_, presence_, connector_.network()),
        recorder_(options_, model_, scene_, presence_, connector_.network(), *logger_),
        exchange_(presence_, replicator_, recorder_, options_, *logger_) {
    replicator_.open(schema, [this] { return connector_.network().now(); }, nullptr);
    replicator_.set_logger(*logger_);
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() override = default;

  Result<> connect(std::string url_text, std::string join_payload) {
    if (is_in_replayed_frame()) return {};
    // A game that answers Disconnected by connecting cannot know that the client is doing so by itself.
    if (state() != ClientState::Disconnected && !leaving_ && !is_rejoining_)
      misuse({"this client is connected: call disconnect() first"});
    if (stopping_) return Error{ErrorCode::Stopped, "this client has been told to stop"};
    if (join_payload.size() > max_join_payload_bytes) {
      return Error{ErrorCode::LimitExceeded, "a join payload may have at most 60 KiB"};
    }
    if (Result<> ready = url_text.starts_with(replay_scheme) ? prepare_replay(url_text) : prepare_link(url_text);
        !ready)
      return ready;
    options_.url = std::move(url_text);
    options_.join_payload = std::move(join_payload);
    if (!leaving_) set_out();
    return {};
  }

  Result<> set_token(std::string token) {
    const auto lock = connector_.lock();
    const Destination* destination = next_destination_ ? &*next_destination_ : connector_.destination();
    if (destination != nullptr) {
      if (Result<> fit = destination->check_token(token); !fit) return fit;
    }
    options_.token = std::move(token);
    if (!next_destination_) connector_.set_token(options_.token);
    return {};
  }

  void disconnect() {
    if (state() == ClientState::Disconnected || is_in_replayed_frame()) return;
    start_leaving();
    if (!scene_.in_frame()) transmit();
  }

  void drain() {
    if (mirror() == nullptr || replayer_) {
      disconnect();
      return;
    }
    replicator_.outbox().frame.set_drain(true);
  }

  [[nodiscard]] bool synchronized() const { return mirror() != nullptr && mirror()->synchronized(); }

  [[nodiscard]] ClientState state() const {
    if (mirror() != nullptr) return presence_.is_reconnecting() ? ClientState::Reconnecting : ClientState::Connected;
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
      connector_.pump();
    } while (network.now() < deadline);
  }

  void keep_alive() override {
    const auto lock = connector_.lock();
    connector_.pump();
    recorder_.poll();
  }

  void receive(Frame& frame) override {
    const auto lock = connector_.lock();
    recorder_.poll();
    if (pacer() != nullptr) {
      replayer_->begin_frame(frame);
      notice_end_of_replay();
    } else {
      take_input();
      replicator_.calls().expire(connector_.network().now());
      if (mirror() != nullptr) clock_.measure_round_trip(*connector_.stream());
    }
    end_unseen_ = false;
    clock_.begin_frame(frame);
    recorder_.frame_started(frame.dt);
  }

  void send() override {
    transmit();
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
  [[nodiscard]] std::uint64_t server_tick() const { return presence_.server_tick(); }
  [[nodiscard]] Capture& capture() { return recorder_; }
  [[nodiscard]] Replay* replay() { return replayer_.get(); }
  [[nodiscard]] const ServerClock& clock() { return clock_.start(); }
  [[nodiscard]] Traffic traffic() const {
    const auto lock = connector_.lock();
    return connector_.network().total_traffic();
  }

 private:
  [[nodiscard]] Mirror* mirror() const { return presence_.mirror(); }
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
      if (loop.paused() && is_link_broken()) take_input();
      if (state() == ClientState::Disconnected && (!end_unseen_ || loop.paused())) return false;
      if (!end_unseen_ || loop.paused()) wait(loop.time_to_next_step(loop.now()));
    }
  }

  [[nodiscard]] bool is_link_broken() const {
    const auto lock = connector_.lock();
    return connector_.stream() != nullptr && connector_.stream()->is_broken();
  }

  [[nodiscard]] bool is_worker() const {
    const World& world = scene_.world();
    const auto* connection = world.find<Connection>(world.connection());
    if (connection != nullptr) return connection->identity.has(worker_attribute);
    // The server watches for a stall from the start, however long the first tick takes to arrive.
    const auto lock = connector_.lock();
    return connector_.admission() && connector_.admission()->identity.has(worker_attribute);
  }

  void start_leaving() {
    next_destination_.reset();
    next_replayer_.reset();
    if (!std::exchange(leaving_, true)) requests_before_leaving_ = replicator_.outbox().frame.requests_size();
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
      next_replayer_ = std::make_unique<Replayer>(url_text.substr(replay_scheme.size()), options_.replay_as,
                                                  scene_.world(), presence_, model_);
    } catch (const CaptureError& failure) {
      return failure.error();
    }
    if (!next_replayer_->warning().empty()) logger_->warn("{}", next_replayer_->warning());
    next_destination_.reset();
    return {};
  }

  void set_out() {
    const auto lock = connector_.lock();
    if (next_replayer_ || next_destination_) {
      connector_.hang_up();
      is_rejoining_ = false;
    }
    if (next_replayer_) {
      replicator_.calls().set_replaying(true);
      recorder_.set_replaying(true);
      presence_.expect_to_join();
      replayer_ = std::move(next_replayer_);
      replayer_->start();
    } else if (next_destination_) {
      logger_->debug("connecting to {}", options_.url);
      connector_.dial(*std::exchange(next_destination_, std::nullopt), options_, Connector::Wish::TicksAndDatagrams);
    }
  }

  void take_input() {
    const auto lock = connector_.lock();
    // What was done between frames goes first, under the authority that it was done with.
    transmit();
    connector_.pump();
    // A frame never mixes two connections, so Connected beside Disconnected always means in that order.
    MessageStream* stream = connector_.stream();
    if (stream == nullptr || end_unseen_) return;
    if (connector_.admission())
      exchange_.receive_ticks(
          *stream, [this, stream] { join(*connector_.admission(), stream->address()); }, connector_.network().now());
    if (const std::optional<Disconnected> end = stream->end()) {
      hang_up(*end);
    } else if (mirror() != nullptr) {
      presence_.set_reconnecting(stream->is_suspended());
    }
  }

  void join(const Admission& admission, const std::string& address) {
    const Connection connection{admission.identity, options_.join_payload, address};
    presence_.join(admission.model, connection, Mirror::Source::Server, admission.ticks_per_second);
    clock_.forget_round_trip();
    recorder_.joined(admission, connection);
    is_rejoining_ = false;
    logger_->debug("connected to {}", address);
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
        // Later ones were not meant for this server, and are answered Disconnected. Those of a group go with its
        // writes.
        auto& requests = *replicator_.outbox().frame.mutable_requests();
        const auto later = requests.begin() + std::min(requests_before_leaving_, requests.size());
        requests.erase(
            std::remove_if(later, requests.end(), [](const wire::Request& request) { return request.group() == 0; }),
            requests.end());
      }
      if (connector_.admission())
        exchange_.send_frame(*stream, [this] { return is_worker(); }, connector_.network().now());
      if (!is_leaving) return;
      stream->close(left);
      hang_up(left);
    } else {
      replicator_.discard_frame();
      replicator_.calls().resolve_all(CommandStatus::Disconnected, "this client is not connected");
    }
    set_out();
  }

  void hang_up(const Disconnected& end) {
    const bool was_connected = mirror() != nullptr;
    // The game is told through Disconnected and run(); logging it any louder would say it twice.
    logger_->debug("{}", describe_end(end, was_connected, connector_.stream()->address()));
    outcome_ = outcome_of(end, was_connected, connector_.stream()->address());
    end.reason == DisconnectReason::ClientLeft ? connector_.hang_up() : connector_.move_on();
    is_rejoining_ = connector_.stream() != nullptr;
    // The game never knew the session that was lost.
    if (is_rejoining_ && !was_connected) return;
    recorder_.left(end);
    presence_.leave(end);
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
    if (!outcome || !presence_.has_left()) presence_.leave(end);
    outcome_ = outcome;
    replayer_.reset();
    replicator_.calls().set_replaying(false);
    recorder_.set_replaying(false);
    end_unseen_ = true;
  }

  ClientOptions options_;
  std::shared_ptr<spdlog::logger> logger_;
  std::atomic<bool> stop_requested_ = false;
  std::shared_ptr<const SchemaModel> model_;
  Connector connector_;
  Scene scene_;
  Replicator& replicator_;
  Presence presence_;
  ClockDriver clock_;
  ClientRecorder recorder_;
  Exchange exchange_;
  Registration save_signal_;
  std::unique_ptr<Replayer> replayer_;

  /// Where to go once the present connection has been left.
  std::optional<Destination> next_destination_;
  std::unique_ptr<Replayer> next_replayer_;
  bool leaving_ = false;
  /// It is connecting by itself, after SessionLost.
  bool is_rejoining_ = false;
  /// While leaving, how many of this frame's requests were made before that.
  int requests_before_leaving_ = 0;
  /// run() has been told to stop.
  bool stopping_ = false;
  /// Disconnected is waiting for a frame.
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

std::string_view to_string(ClientState state) {
  constexpr std::array names{"Disconnected", "Connecting", "Connected", "Reconnecting"};
  return names.at(static_cast<std::size_t>(state));
}

}  // namespace mayfly
