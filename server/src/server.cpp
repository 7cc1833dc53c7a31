#include "mayfly/server.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/logger.h"
#include "doorway.h"
#include "hub.h"
#include "replica/precision.h"

namespace mayfly {

using namespace detail;  // NOLINT(google-build-using-namespace): this file is the seam between the two

namespace {

ServerOptions checked(ServerOptions options) {
  checked_timeout(options.timeout);
  if (!is_position_precision(options.position_precision)) misuse({"position_precision must be 0, or from 1e-9 to 1e9"});
  if (options.handover_timeout <= Duration::zero() || options.handover_timeout > longest_timeout) {
    misuse({"handover_timeout must be positive, and at most 24 hours"});
  }
  return options;
}

}  // namespace

class Server::Impl final : public FrameHooks {
 public:
  Impl(const Schema& schema, ServerOptions options, std::unique_ptr<Network> network)
      : options_(checked(std::move(options))),
        logger_(logger_or_default(options_.logger)),
        model_(SchemaAccess::model(schema)),
        network_(std::move(network)),
        scene_(options_.loop, this),
        doorway_(*network_, options_, *model_, *logger_),
        hub_(scene_.world(), schema, options_, *logger_) {
    Replicator& replicator = WorldAccess::replicator(scene_.world());
    replicator.open(schema, [this] { return network_->now(); }, &hub_.host());
    replicator.projection().bind(hub_.replica(), /*is_source=*/true);
  }

  Result<> listen() {
    if (doorway_.is_open()) return {};
    Result<Url> url = Url::parse(options_.url);
    if (url) url = doorway_.open(*url);
    if (!url) return url.error();
    options_.url = url->to_string();
    logger_->info("listening on {}", options_.url);
    return {};
  }

  void close() {
    closing_ = true;
    if (!scene_.in_frame()) finish_closing();
  }

  Result<> run() {
    const Registration signals = options_.handle_signals ? network_->watch_signals([this] { stop(); }) : nullptr;
    if (Result<> listening = listen(); !listening) return listening;
    Loop& loop = scene_.loop();
    while (doorway_.is_open()) {
      scene_.step();
      wait(loop.time_to_next_step(loop.now()));
      if (stop_requested_.exchange(false)) close();
    }
    // Systems get one more frame, to see their clients go.
    for (const std::uint64_t last_tick = hub_.tick(); hub_.tick() == last_tick && !loop.paused(); scene_.step()) {
      wait(loop.time_to_next_step(loop.now()));
    }
    return {};
  }

  void stop() { stop_requested_ = true; }

  void wait(Duration duration) {
    const TimePoint deadline = network_->now() + duration;
    for (TimePoint now = network_->now(); now < deadline;) {
      // Looking after every client at each packet would cost the square of their number.
      const TimePoint next_round = now + keep_alive_period;
      while ((now = network_->now()) < std::min(deadline, next_round)) {
        network_->poll_until(std::min(deadline, next_round));
        doorway_.pump();
      }
      if (now < deadline) keep_alive();
    }
  }

  void keep_alive() override {
    network_->poll();
    doorway_.pump();
    hub_.keep_alive(network_->now());
  }

  void receive() override {
    keep_alive();
    for (Doorway::Guest& guest : doorway_.take_ready_guests()) hub_.admit(std::move(guest));
    hub_.receive(network_->now());
  }

  void send() override {
    hub_.send(network_->now());
    if (closing_) finish_closing();
  }

  /// Systems may still use the world as they are torn down.
  void shut_down() {
    scene_.remove_all_systems();
    finish_closing();
  }

  [[nodiscard]] const std::string& url() const { return options_.url; }
  [[nodiscard]] Scene& scene() { return scene_; }
  [[nodiscard]] Hub& hub() { return hub_; }
  [[nodiscard]] Traffic traffic() const { return network_->traffic; }

 private:
  void finish_closing() {
    closing_ = false;
    const Disconnected why{DisconnectReason::ServerShutDown, "the server shut down"};
    if (doorway_.is_open()) logger_->info("shutting down");
    doorway_.close(why);
    hub_.disconnect_all(why);
  }

  ServerOptions options_;
  std::shared_ptr<spdlog::logger> logger_;
  std::shared_ptr<const SchemaModel> model_;
  std::atomic<bool> stop_requested_ = false;
  std::unique_ptr<Network> network_;
  Scene scene_;
  Doorway doorway_;
  Hub hub_;
  bool closing_ = false;
};

Server::Server(const Schema& schema, ServerOptions options)
    : Server(schema, std::move(options), make_socket_network()) {}

Server::Server(const Schema& schema, ServerOptions options, std::unique_ptr<Network> network)
    : impl_(std::make_unique<Impl>(schema, std::move(options), std::move(network))) {}

Server::~Server() { impl_->shut_down(); }

Result<> Server::listen() { return impl_->listen(); }

const std::string& Server::url() const { return impl_->url(); }

void Server::close() { impl_->close(); }

Result<> Server::run() { return impl_->run(); }

void Server::stop() { impl_->stop(); }

Scene& Server::scene() { return impl_->scene(); }

void Server::wait(Duration duration) { impl_->wait(duration); }

std::uint64_t Server::server_tick() const { return impl_->hub().tick(); }

Traffic Server::traffic() const { return impl_->traffic(); }

void Server::set_validator(const TypeKey& type, Validator validator) {
  impl_->hub().validators().set(type, std::move(validator));
}

}  // namespace mayfly
