#include "mayfly/client.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "core/logger.h"
#include "core/then.h"
#include "dialer.h"
#include "mirror.h"
#include "reactive/replicator.h"

namespace mayfly {

using namespace detail;  // NOLINT(google-build-using-namespace): this file is the seam between the two

namespace {

/// Leaves room for the rest of Hello.
constexpr std::size_t max_join_payload_bytes = std::size_t{60} * 1024;
static_assert(max_join_payload_bytes < max_handshake_bytes);

ErrorCode error_code_of(DisconnectReason reason, bool was_connected) {
  switch (reason) {
    case DisconnectReason::Refused:
      return ErrorCode::PermissionDenied;
    case DisconnectReason::SchemaMismatch:
      return ErrorCode::SchemaMismatch;
    case DisconnectReason::LimitExceeded:
      return ErrorCode::LimitExceeded;
    default:
      return was_connected ? ErrorCode::ConnectionLost : ErrorCode::ConnectionFailed;
  }
}

}  // namespace

class Client::Impl final : public FrameHooks {
 public:
  Impl(const Schema& schema, ClientOptions options, std::unique_ptr<Network> network)
      : options_(std::move(options)),
        logger_(logger_or_default(options_.logger)),
        dialer_(std::move(network), SchemaAccess::model(schema)),
        scene_(options_.loop, this),
        replicator_(WorldAccess::replicator(scene_.world())) {
    checked_timeout(options_.timeout);
    replicator_.open(schema, [this] { return dialer_.network().now(); }, nullptr);
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() override = default;

  Result<> connect(std::string url_text, std::string join_payload) {
    if (state() != ClientState::Disconnected && !leaving_)
      misuse({"this client is connected: call disconnect() first"});
    if (stopping_) return Error{ErrorCode::ConnectionFailed, "this client has been told to stop"};
    Result<Url> url = Url::parse(url_text);
    if (!url) return url.error();
    if (join_payload.size() > max_join_payload_bytes) {
      return Error{ErrorCode::LimitExceeded, "a join payload may have at most 60 KiB"};
    }
    options_.url = std::move(url_text);
    options_.join_payload = std::move(join_payload);
    next_url_ = std::move(*url);
    if (!leaving_) dial();
    return {};
  }

  void disconnect() {
    if (state() == ClientState::Disconnected) return;
    start_leaving();
    if (!scene_.in_frame()) send();
  }

  void drain() {
    if (!mirror_) {
      disconnect();
      return;
    }
    replicator_.outbox().frame.set_drain(true);
  }

  [[nodiscard]] bool synchronized() const { return mirror_ && mirror_->synchronized(); }

  [[nodiscard]] ClientState state() const {
    if (mirror_) return ClientState::Connected;
    return dialer_.stream() != nullptr ? ClientState::Connecting : ClientState::Disconnected;
  }

  Result<> run() {
    Registration signals;
    if (options_.handle_signals) {
      const auto lock = dialer_.lock();
      signals = dialer_.network().watch_signals([this] { stop(); });
    }
    if (state() == ClientState::Disconnected) {
      if (Result<> started = connect(options_.url, options_.join_payload); !started) return started;
    }
    run_then([this] { step_until_disconnected(); }, [this] { stop_requested_ = stopping_ = false; });
    return outcome_;
  }

  void stop() { stop_requested_ = true; }

  void wait(Duration duration) {
    const auto lock = dialer_.lock();
    Network& network = dialer_.network();
    const TimePoint deadline = network.now() + duration;
    do {
      network.poll_until(std::min(deadline, network.now() + keep_alive_period));
      dialer_.pump();
    } while (network.now() < deadline);
  }

  void keep_alive() override {
    const auto lock = dialer_.lock();
    dialer_.pump();
  }

  void receive() override {
    const auto lock = dialer_.lock();
    // What was done between frames goes first, under the authority that it was done with.
    send();
    dialer_.pump();
    // A frame never mixes two connections, so Connected beside Disconnected always means in that order.
    if (MessageStream* stream = dialer_.stream(); stream != nullptr && !end_unseen_) {
      if (dialer_.admission()) receive_ticks(*stream, *dialer_.admission());
      if (const std::optional<Disconnected> end = stream->end()) hang_up(*end);
    }
    end_unseen_ = false;
  }

  void send() override {
    const auto lock = dialer_.lock();
    MessageStream* stream = dialer_.stream();
    if (stream == nullptr) {
      replicator_.discard_frame();
      replicator_.calls().resolve_all(CommandStatus::Disconnected, "this client is not connected");
      return;
    }
    if (leaving_) {
      // Later ones were not meant for this server. They are answered Disconnected.
      auto& requests = *replicator_.outbox().frame.mutable_requests();
      requests.erase(requests.begin() + requests_before_leaving_, requests.end());
    }
    if (dialer_.admission()) {
      const std::string_view frame = mirror_ ? mirror_->take_frame(*logger_) : std::string_view();
      const TimePoint now = dialer_.network().now();
      if (!frame.empty() || (now >= next_pulse_ && is_worker())) {
        stream->send(frame.empty() ? MessageKind::Pulse : MessageKind::PeerFrame, {frame});
        next_pulse_ = now + pulse_period;
      }
      if (mirror_ && mirror_->unacknowledged_bytes() > options_.max_unacknowledged_bytes) {
        stream->close(DisconnectReason::LimitExceeded, "the server is not keeping up with what this client sends");
      }
    }
    if (std::exchange(leaving_, false)) {
      const Disconnected left{DisconnectReason::ClientLeft, "the client left"};
      stream->close(left.reason, left.message);
      hang_up(left);
      dial();
    }
  }

  /// Systems may still use the world and the connection as they are torn down.
  void shut_down() {
    scene_.remove_all_systems();
    start_leaving();
    send();
  }

  [[nodiscard]] const ClientOptions& options() const { return options_; }
  [[nodiscard]] Scene& scene() { return scene_; }
  [[nodiscard]] std::uint64_t server_tick() const { return server_tick_; }
  [[nodiscard]] Traffic traffic() const {
    const auto lock = dialer_.lock();
    return dialer_.network().traffic;
  }

 private:
  void step_until_disconnected() {
    Loop& loop = scene_.loop();
    while (true) {
      if (stop_requested_.exchange(false)) {
        const bool is_first_stop = !std::exchange(stopping_, true);
        const bool drains = is_first_stop && is_worker() && !loop.paused();
        drains ? drain() : disconnect();
      }
      // Systems get one more frame, to see Disconnected and perhaps to connect again.
      if (end_unseen_) loop.hurry();
      scene_.step();
      if (loop.paused() && is_link_broken()) receive();
      if (state() == ClientState::Disconnected && (!end_unseen_ || loop.paused())) return;
      if (!end_unseen_ || loop.paused()) wait(loop.time_to_next_step(loop.now()));
    }
  }

  [[nodiscard]] bool is_link_broken() const {
    const auto lock = dialer_.lock();
    return dialer_.stream() != nullptr && dialer_.stream()->is_broken();
  }

  [[nodiscard]] bool is_worker() const {
    const World& world = scene_.world();
    const auto* connection = world.find<Connection>(world.connection());
    if (connection != nullptr) return connection->identity.has(worker_attribute);
    // The server watches for a stall from the start, however long the first tick takes to arrive.
    const auto lock = dialer_.lock();
    return dialer_.admission() && dialer_.admission()->identity.has(worker_attribute);
  }

  void start_leaving() {
    next_url_.reset();
    if (!std::exchange(leaving_, true)) requests_before_leaving_ = replicator_.outbox().frame.requests_size();
  }

  void dial() {
    if (!next_url_) return;
    const auto lock = dialer_.lock();
    logger_->debug("connecting to {}", options_.url);
    dialer_.dial(*std::exchange(next_url_, std::nullopt), options_);
  }

  void receive_ticks(MessageStream& stream, const Admission& admission) {
    while (const std::optional<WireMessage> message = stream.receive()) {
      if (!mirror_) {
        World& world = scene_.world();
        mirror_ = std::make_unique<Mirror>(admission.model, world);
        world.add(world.connection(), Connection{admission.identity, options_.join_payload, stream.address()});
        replicator_.post(world.connection(), Connected{admission.identity});
        logger_->debug("connected to {}", stream.address());
      }
      if (message->kind != MessageKind::Tick || !mirror_->apply(message->body)) {
        stream.close(DisconnectReason::ProtocolError, "the server sent a malformed tick");
      }
      server_tick_ = mirror_->tick();
    }
  }

  void hang_up(const Disconnected& end) {
    const bool was_connected = mirror_ != nullptr;
    const std::string summary = (was_connected ? "lost the connection to " : "cannot connect to ") +
                                dialer_.stream()->address() + ": " + end.message;
    // The game is told through Disconnected and run(); logging it any louder would say it twice.
    logger_->debug("{}", summary);
    const bool is_orderly =
        end.reason == DisconnectReason::ClientLeft || (was_connected && end.reason == DisconnectReason::ServerShutDown);
    outcome_ = is_orderly ? Result<>{} : Error{error_code_of(end.reason, was_connected), summary};

    if (mirror_) mirror_->clear_world();
    replicator_.reset();
    replicator_.calls().resolve_all(CommandStatus::Disconnected, end.message);
    mirror_.reset();
    dialer_.hang_up();

    World& world = scene_.world();
    world.remove<Connection>(world.connection());
    replicator_.post(world.connection(), end);
    end_unseen_ = true;
  }

  ClientOptions options_;
  std::shared_ptr<spdlog::logger> logger_;
  std::atomic<bool> stop_requested_ = false;
  Dialer dialer_;
  Scene scene_;
  Replicator& replicator_;
  std::unique_ptr<Mirror> mirror_;

  /// Where to go once the present connection has been left.
  std::optional<Url> next_url_;
  bool leaving_ = false;
  /// While leaving, how many of this frame's requests were made before that.
  int requests_before_leaving_ = 0;
  /// run() has been told to stop.
  bool stopping_ = false;
  TimePoint next_pulse_{};
  /// Disconnected is waiting for a frame.
  bool end_unseen_ = false;
  std::uint64_t server_tick_ = 0;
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

void Client::disconnect() { impl_->disconnect(); }

void Client::drain() { impl_->drain(); }

bool Client::synchronized() const { return impl_->synchronized(); }

ClientState Client::state() const { return impl_->state(); }

Result<> Client::run() { return impl_->run(); }

void Client::stop() { impl_->stop(); }

Scene& Client::scene() { return impl_->scene(); }

void Client::wait(Duration duration) { impl_->wait(duration); }

std::uint64_t Client::server_tick() const { return impl_->server_tick(); }

Traffic Client::traffic() const { return impl_->traffic(); }

}  // namespace mayfly
