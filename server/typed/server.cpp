#include "mayfly/server.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <exception>
#include <utility>

#include "base/random_id.h"
#include "base/then.h"
#include "log/logger.h"
#include "net/conditioner.h"
#include "options/options_check.h"
#include "protocol/goodbye_text.h"
#include "room/inspectors.h"
#include "room/room.h"
#include "server_access.h"
#include "sessions/acceptor.h"
#include "world/frame_hooks.h"

namespace mayfly {

using namespace detail;  // NOLINT(google-build-using-namespace): this file is the seam between the two

class Server::Impl final : public FrameHooks {
 public:
  Impl(const Schema& schema, ServerOptions options, std::unique_ptr<Network> network)
      : options_(checked(std::move(options))),
        logger_(logger_or_default(options_.logger)),
        model_(SchemaAccess::model(schema)),
        network_(with_conditions(std::move(network), options_.link_conditions)),
        scene_(options_.loop, this),
        acceptor_(*network_, options_, *model_, session_id_, *logger_),
        room_(scene_, *network_, schema, options_, session_id_, *logger_),
        inspectors_(room_.recorder(), options_.limits, *logger_) {
    Replicator& replicator = WorldAccess::replicator(scene_.world());
    replicator.open(schema, nullptr, &room_.world_host());
    replicator.projection().bind(room_.replica(), /*is_source=*/true);
  }

  Result<> listen() {
    if (acceptor_.is_open()) return {};
    const Result<std::string> url = acceptor_.open();
    if (!url) return url.error();
    if (Result<> capturing = start_capturing(); !capturing) {
      acceptor_.close({});
      return capturing;
    }
    options_.url = *url;
    logger_->info("listening on {}", options_.url);
    return {};
  }

  void close() {
    closing_ = true;
    if (!scene_.in_frame() && !is_serving_) finish_closing();
  }

  Result<> run() {
    const Registration signals =
        options_.handle_signals ? network_->watch_signals(stop_signals, [this] { stop(); }) : nullptr;
    const auto reload = [this] { std::ignore = acceptor_.reload_keys(); };
    const Registration reload_signal =
        options_.handle_signals ? network_->watch_signals(std::array{SIGHUP}, reload) : nullptr;
    if (Result<> listening = listen(); !listening) return listening;
    Loop& loop = scene_.loop();
    while (acceptor_.is_open()) {
      scene_.step();
      wait(loop.time_to_next_step(loop.now()));
      if (stop_requested_.exchange(false)) close();
    }
    // Systems get one more frame, to see their clients go.
    detail::LoopAccess::force_frame(loop);
    scene_.step();
    stop_requested_ = false;
    return {};
  }

  void stop() { stop_requested_ = true; }

  void wait(Duration duration) {
    const TimePoint deadline = network_->now() + duration;
    for (TimePoint now = network_->now(); now < deadline;) {
      // Looking after every client at each packet would cost the square of their number.
      const TimePoint next_round = now + keep_alive_period;
      while ((now = network_->now()) < std::min(deadline, next_round)) {
        acceptor_.is_busy() ? network_->poll() : network_->poll_until(std::min(deadline, next_round));
        serve([this] { acceptor_.pump(); });
      }
      if (now < deadline || closing_) keep_alive();
    }
  }

  void keep_alive() override {
    serve([this] { pump(); });
    if (closing_ && !scene_.in_frame()) finish_closing();
  }

  void receive(Frame& frame) override {
    if (monitor_ != nullptr) tick_started_ = std::chrono::steady_clock::now();
    serve([&] {
      pump();
      for (Acceptor::PendingConnection& pending : acceptor_.take_ready_clients())
        room_.admit(std::move(pending), network_->now());
      if (driver_ != nullptr) frame.dt = driver_->feed(room_);
      room_.receive(capture::ServerTick::FRAME, frame.dt, network_->now());
    });
  }

  void note_throw() override { has_thrown_ = true; }

  void send() override {
    if (EntityStore* entity_store = room_.world_host().entity_store()) entity_store->note_frame(!has_thrown_);
    has_thrown_ = false;
    end_tick();
    if (monitor_ != nullptr) report_tick();
    if (closing_) finish_closing();
  }

  void watch(Monitor& monitor) {
    monitor_ = &monitor;
    system_timer_ = scene_.on<SystemTimed>([&monitor](const SystemTimed& timed) {
      if (timed.system.options().type == SystemType::Update)
        monitor.system_ran(timed.system.options().name, timed.time);
    });
    acceptor_.set_monitor(&monitor);
    room_.set_monitor(&monitor);
  }

  [[nodiscard]] FramePacer* pacer() override { return driver_; }

  void set_driver(TickDriver& driver) {
    driver_ = &driver;
    room_.recorder().tap(std::bind_front(&TickDriver::observe, &driver));
  }

  /// Systems may still use the world as they are torn down.
  void shut_down() {
    if (EntityStore* entity_store = room_.world_host().entity_store();
        entity_store != nullptr && std::uncaught_exceptions() > earlier_exceptions_) {
      entity_store->note_frame(/*is_finished=*/false);
    }
    scene_.remove_all_systems();
    // Nothing is received, since what validators refer to may be gone by now.
    if (acceptor_.is_open()) {
      room_.send_last(network_->now());
      say_goodbye();
    }
    // A failure is in the log.
    std::ignore = room_.finish_store(network_->now());
  }

  [[nodiscard]] const std::string& url() const { return options_.url; }
  [[nodiscard]] std::uint64_t seed() const { return *options_.seed; }
  [[nodiscard]] Scene& scene() { return scene_; }
  [[nodiscard]] Room& room() { return room_; }
  [[nodiscard]] Acceptor& acceptor() { return acceptor_; }
  [[nodiscard]] Network& network() { return *network_; }
  [[nodiscard]] spdlog::logger& logger() { return *logger_; }
  [[nodiscard]] Traffic traffic() const { return network_->total_traffic(); }

 private:
  /// For work that calls the game's authenticator or validators, which may call close().
  template <class Work>
  void serve(Work work) {
    is_serving_ = true;
    run_then(work, [this] { is_serving_ = false; });
  }

  Result<> start_capturing() {
    if (const int signal = options_.capture.save_signal; signal != 0 && !save_signal_) {
      save_signal_ = network_->watch_signals({&signal, 1}, [this] { room_.recorder().handle_save_signal(); });
    }
    return room_.recorder().follow_options();
  }

  void pump() {
    network_->poll();
    room_.recorder().poll();
    acceptor_.pump();
    for (Acceptor::PendingConnection& pending : acceptor_.take_ready_inspectors())
      inspectors_.admit(std::move(pending));
    inspectors_.pump(network_->now());
    room_.keep_alive(network_->now());
    acceptor_.bound_buffers();
  }

  void end_tick() {
    if (driver_ != nullptr) driver_->before_sending();
    room_.send(network_->now());
  }

  void report_tick() {
    Monitor::Tick tick = room_.count_peers();
    tick.time = std::chrono::steady_clock::now() - tick_started_;
    tick.traffic = traffic();
    monitor_->ticked(tick);
  }

  /// Clients' last input, and what has been done since the last frame, make a tick in which no system runs.
  void finish_closing() {
    if (acceptor_.is_open()) {
      serve([this] {
        network_->poll();
        if (driver_ != nullptr) driver_->feed(room_);
        room_.receive(capture::ServerTick::CLOSING, {}, network_->now());
      });
      end_tick();
      say_goodbye();
    }
    closing_ = false;
  }

  void say_goodbye() {
    logger_->info("shutting down");
    const Disconnected why = acceptor_.refusal().value_or(server_shut_down());
    acceptor_.close(why);
    room_.disconnect_all(why);
    inspectors_.disconnect_all(why, network_->now());
  }

  ServerOptions options_;
  std::shared_ptr<spdlog::logger> logger_;
  std::shared_ptr<const SchemaModel> model_;
  std::atomic<bool> stop_requested_ = false;
  std::unique_ptr<Network> network_;
  std::string session_id_ = random_id();
  Scene scene_;
  Acceptor acceptor_;
  Room room_;
  Inspectors inspectors_;
  Registration save_signal_;
  TickDriver* driver_ = nullptr;
  Monitor* monitor_ = nullptr;
  Subscription system_timer_;
  std::chrono::steady_clock::time_point tick_started_;
  bool closing_ = false;
  bool is_serving_ = false;
  bool has_thrown_ = false;
  int earlier_exceptions_ = std::uncaught_exceptions();
};

Server::Server(const Schema& schema, ServerOptions options)
    : Server(schema, std::move(options), make_socket_network()) {}

Server::Server(const Schema& schema, ServerOptions options, std::unique_ptr<Network> network)
    : impl_(std::make_unique<Impl>(schema, std::move(options), std::move(network))) {}

Server::~Server() { impl_->shut_down(); }

Result<> Server::listen() { return impl_->listen(); }

const std::string& Server::url() const { return impl_->url(); }

void Server::close() { impl_->close(); }

void Server::stop_admitting(const std::string& message) {
  impl_->acceptor().refuse_new_clients({DisconnectReason::ServerShutDown, goodbye_text(message)});
}
bool Server::admitting() const { return impl_->acceptor().is_open() && !impl_->acceptor().refusal(); }
Result<> Server::reload_keys() { return impl_->acceptor().reload_keys(); }
Result<> Server::run() { return impl_->run(); }

void Server::stop() { impl_->stop(); }

Scene& Server::scene() { return impl_->scene(); }

void Server::wait(Duration duration) { impl_->wait(duration); }

std::uint64_t Server::server_tick() const { return impl_->room().tick(); }

Traffic Server::traffic() const { return impl_->traffic(); }
Capture& Server::capture() { return impl_->room().recorder(); }
std::uint64_t Server::seed() const { return impl_->seed(); }

void Server::kick(Entity connection, const std::string& message) {
  RemotePeer* client = impl_->room().client_of(connection);
  if (client == nullptr || client->kick_message) return;
  client->kick_message = goodbye_text(message);
  if (!scene().in_frame()) client->stream().close(DisconnectReason::Kicked, *client->kick_message);
}

void Server::set_attributes(Entity connection, std::vector<std::string> attributes) {
  if (RemotePeer* client = impl_->room().client_of(connection))
    impl_->room().set_attributes(*client, std::move(attributes));
}

void Server::set_interest(Entity connection, std::vector<InterestQuery> queries, Entity anchor) {
  if (world().alive(anchor) && world().id_of(anchor).value == 0) misuse({"an anchor must be a replicated entity"});
  if (RemotePeer* client = impl_->room().client_of(connection)) {
    impl_->room().set_interest(*client, std::move(queries), world().id_of(anchor).value);
  }
}

void Server::set_budget(Entity connection, std::size_t bytes_per_tick) {
  if (RemotePeer* client = impl_->room().client_of(connection)) client->view().set_budget(bytes_per_tick);
}

void Server::set_callers(std::uint32_t command, Rule rule) {
  impl_->room().access_control().set_callers(command, std::move(rule));
}

bool ServerAccess::shows(Server& server, Entity connection, std::uint64_t entity, std::uint32_t component) {
  Room& room = server.impl_->room();
  RemotePeer* client = connection ? room.client_of(connection) : nullptr;
  const std::optional<std::uint32_t> slot = room.replica().slot_of(entity);
  return client != nullptr && slot && client->view().shows(*slot, component) &&
         (component == 0 || room.replica().find_in_slot(*slot, component));
}

void ServerAccess::set_driver(Server& server, TickDriver& driver) { server.impl_->set_driver(driver); }
Acceptor& ServerAccess::acceptor(Server& server) { return server.impl_->acceptor(); }
Room& ServerAccess::room(Server& server) { return server.impl_->room(); }
Network& ServerAccess::network(Server& server) { return server.impl_->network(); }
spdlog::logger& ServerAccess::logger(Server& server) { return server.impl_->logger(); }
void ServerAccess::watch(Server& server, Monitor& monitor) { server.impl_->watch(monitor); }

void Server::set_validator(const TypeKey& type, Validator validator) {
  impl_->room().validators().set(type, std::move(validator));
}

}  // namespace mayfly
