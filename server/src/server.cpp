#include "mayfly/server.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <exception>
#include <utility>

#include "core/logger.h"
#include "core/random_id.h"
#include "core/then.h"
#include "dispatch/inspectors.h"
#include "door/doorway.h"
#include "frame/frame_hooks.h"
#include "hub.h"
#include "options_check.h"
#include "reactive/goodbye_text.h"
#include "server_access.h"
#include "transport/conditioner.h"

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
        doorway_(*network_, options_, *model_, session_id_, *logger_),
        hub_(scene_, *network_, schema, options_, session_id_, *logger_),
        inspectors_(hub_.recorder(), options_.limits, *logger_) {
    Replicator& replicator = WorldAccess::replicator(scene_.world());
    replicator.open(schema, nullptr, &hub_.world_host());
    replicator.projection().bind(hub_.replica(), /*is_source=*/true);
  }

  Result<> listen() {
    if (doorway_.is_open()) return {};
    const Result<std::string> url = doorway_.open();
    if (!url) return url.error();
    if (Result<> capturing = start_capturing(); !capturing) {
      doorway_.close({});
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
    const auto reload = [this] { std::ignore = doorway_.reload_keys(); };
    const Registration hang_up =
        options_.handle_signals ? network_->watch_signals(std::array{SIGHUP}, reload) : nullptr;
    if (Result<> listening = listen(); !listening) return listening;
    Loop& loop = scene_.loop();
    while (doorway_.is_open()) {
      scene_.step();
      wait(loop.time_to_next_step(loop.now()));
      if (stop_requested_.exchange(false)) close();
    }
    // Systems get one more frame, to see their clients go.
    detail::LoopAccess::hurry(loop);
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
        doorway_.is_busy() ? network_->poll() : network_->poll_until(std::min(deadline, next_round));
        serve([this] { doorway_.pump(); });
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
      for (Doorway::Guest& guest : doorway_.take_ready_guests()) hub_.admit(std::move(guest), network_->now());
      if (director_ != nullptr) frame.dt = director_->feed(hub_);
      hub_.receive(capture::ServerTick::FRAME, frame.dt, network_->now());
    });
  }

  void note_throw() override { has_thrown_ = true; }

  void send() override {
    if (Archive* archive = hub_.world_host().archive()) archive->note_frame(!has_thrown_);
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
    doorway_.set_monitor(&monitor);
    hub_.set_monitor(&monitor);
  }

  [[nodiscard]] FramePacer* pacer() override { return director_; }

  void direct(Director& director) {
    director_ = &director;
    hub_.recorder().tap(std::bind_front(&Director::observe, &director));
  }

  /// Systems may still use the world as they are torn down.
  void shut_down() {
    if (Archive* archive = hub_.world_host().archive();
        archive != nullptr && std::uncaught_exceptions() > earlier_exceptions_) {
      archive->note_frame(/*is_finished=*/false);
    }
    scene_.remove_all_systems();
    // Nothing is received, since what validators refer to may be gone by now.
    if (doorway_.is_open()) {
      hub_.send_last(network_->now());
      say_goodbye();
    }
    // A failure is in the log.
    std::ignore = hub_.finish_store(network_->now());
  }

  [[nodiscard]] const std::string& url() const { return options_.url; }
  [[nodiscard]] std::uint64_t seed() const { return *options_.seed; }
  [[nodiscard]] Scene& scene() { return scene_; }
  [[nodiscard]] Hub& hub() { return hub_; }
  [[nodiscard]] Doorway& doorway() { return doorway_; }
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
      save_signal_ = network_->watch_signals({&signal, 1}, [this] { hub_.recorder().hear_save_signal(); });
    }
    return hub_.recorder().follow_options();
  }

  void pump() {
    network_->poll();
    hub_.recorder().poll();
    doorway_.pump();
    for (Doorway::Guest& guest : doorway_.take_ready_inspectors()) inspectors_.admit(std::move(guest));
    inspectors_.pump(network_->now());
    hub_.keep_alive(network_->now());
    doorway_.bound_buffers();
  }

  void end_tick() {
    if (director_ != nullptr) director_->before_sending();
    hub_.send(network_->now());
  }

  void report_tick() {
    Monitor::Tick tick = hub_.census();
    tick.time = std::chrono::steady_clock::now() - tick_started_;
    tick.traffic = traffic();
    monitor_->ticked(tick);
  }

  /// Clients' last input, and what has been done since the last frame, make a tick in which no system runs.
  void finish_closing() {
    if (doorway_.is_open()) {
      serve([this] {
        network_->poll();
        if (director_ != nullptr) director_->feed(hub_);
        hub_.receive(capture::ServerTick::CLOSING, {}, network_->now());
      });
      end_tick();
      say_goodbye();
    }
    closing_ = false;
  }

  void say_goodbye() {
    logger_->info("shutting down");
    const Disconnected why = doorway_.refusal().value_or(server_shut_down());
    doorway_.close(why);
    hub_.disconnect_all(why);
    inspectors_.disconnect_all(why, network_->now());
  }

  ServerOptions options_;
  std::shared_ptr<spdlog::logger> logger_;
  std::shared_ptr<const SchemaModel> model_;
  std::atomic<bool> stop_requested_ = false;
  std::unique_ptr<Network> network_;
  std::string session_id_ = random_id();
  Scene scene_;
  Doorway doorway_;
  Hub hub_;
  Inspectors inspectors_;
  Registration save_signal_;
  Director* director_ = nullptr;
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
  impl_->doorway().turn_newcomers_away({DisconnectReason::ServerShutDown, goodbye_text(message)});
}
bool Server::admitting() const { return impl_->doorway().is_open() && !impl_->doorway().refusal(); }
Result<> Server::reload_keys() { return impl_->doorway().reload_keys(); }
Result<> Server::run() { return impl_->run(); }

void Server::stop() { impl_->stop(); }

Scene& Server::scene() { return impl_->scene(); }

void Server::wait(Duration duration) { impl_->wait(duration); }

std::uint64_t Server::server_tick() const { return impl_->hub().tick(); }

Traffic Server::traffic() const { return impl_->traffic(); }
Capture& Server::capture() { return impl_->hub().recorder(); }
std::uint64_t Server::seed() const { return impl_->seed(); }

void Server::kick(Entity connection, const std::string& message) {
  Session* client = impl_->hub().client_of(connection);
  if (client == nullptr || client->kick_message) return;
  client->kick_message = goodbye_text(message);
  if (!scene().in_frame()) client->stream().close(DisconnectReason::Kicked, *client->kick_message);
}

void Server::set_attributes(Entity connection, std::vector<std::string> attributes) {
  if (Session* client = impl_->hub().client_of(connection)) impl_->hub().set_attributes(*client, std::move(attributes));
}

void Server::set_interest(Entity connection, std::vector<InterestQuery> queries, Entity anchor) {
  if (world().alive(anchor) && world().id_of(anchor).value == 0) misuse({"an anchor must be a replicated entity"});
  if (Session* client = impl_->hub().client_of(connection)) {
    impl_->hub().set_interest(*client, std::move(queries), world().id_of(anchor).value);
  }
}

void Server::set_budget(Entity connection, std::size_t bytes_per_tick) {
  if (Session* client = impl_->hub().client_of(connection)) client->view().set_budget(bytes_per_tick);
}

void Server::set_callers(std::uint32_t command, Rule rule) {
  impl_->hub().rulebook().set_callers(command, std::move(rule));
}

bool ServerAccess::shows(Server& server, Entity connection, std::uint64_t entity, std::uint32_t component) {
  Hub& hub = server.impl_->hub();
  Session* client = connection ? hub.client_of(connection) : nullptr;
  const std::optional<std::uint32_t> slot = hub.replica().slot_of(entity);
  return client != nullptr && slot && client->view().shows(*slot, component) &&
         (component == 0 || hub.replica().find_in_slot(*slot, component));
}

void ServerAccess::direct(Server& server, Director& director) { server.impl_->direct(director); }
Doorway& ServerAccess::doorway(Server& server) { return server.impl_->doorway(); }
Hub& ServerAccess::hub(Server& server) { return server.impl_->hub(); }
Network& ServerAccess::network(Server& server) { return server.impl_->network(); }
spdlog::logger& ServerAccess::logger(Server& server) { return server.impl_->logger(); }
void ServerAccess::watch(Server& server, Monitor& monitor) { server.impl_->watch(monitor); }

void Server::set_validator(const TypeKey& type, Validator validator) {
  impl_->hub().validators().set(type, std::move(validator));
}

}  // namespace mayfly
