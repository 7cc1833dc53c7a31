#include "mayfly/server.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <utility>

#include "listener/listener.h"
#include "net/conditioner.h"
#include "platform/signals.h"
#include "protocol/goodbye_text.h"
#include "protocol/room_messages.h"
#include "room/room.h"
#include "server_access.h"
#include "world/frame_hooks.h"
#include "world/query_check.h"

namespace mayfly {

using namespace detail;  // NOLINT(google-build-using-namespace): it implements the public class with detail's

/// A Listener and one Room on a Network.
class Server::Impl {
 public:
  Impl(const Schema& schema, ServerOptions options, std::unique_ptr<Network> network, const RoomHooks* hooks)
      : hooks_(hooks != nullptr ? std::optional(*hooks) : std::nullopt),
        info_(options.room),
        network_(with_conditions(std::move(network), options.link_conditions)),
        room_(schema, std::move(options), *network_,
              {.poll = [this] { network_->poll(); },
               .on_open = [this] { return hooks_ ? Result<>() : open_listener(); },
               .on_close = [this] { listener_.close(); },
               .traffic = [this] { return network_->total_traffic(); },
               .share_buffers = hooks_ ? hooks_->share_buffers : nullptr}),
        listener_(*network_, room_.options(), room_.logger(), [this](const IncomingLink& link) { room_.accept(link); }),
        url_(room_.options().url) {}

  Result<> listen() {
    if (room_.is_open()) return {};
    const std::string wanted = url_;
    if (Result<> opened = room_.open(); !opened) {
      url_ = wanted;
      return opened;
    }
    if (const int signal = room_.options().capture.save_signal; signal != 0 && !save_signal_)
      save_signal_ = network_->watch_signals({&signal, 1}, [this] { processor().recorder().handle_save_signal(); });
    if (!hooks_) room_.logger().info("listening on {}", url_);
    return {};
  }

  Result<> reload_keys() {
    if (!room_.is_open()) return {};
    return detail::reload_keys(listener_, room_.acceptor().authenticator(), room_.logger());
  }

  Result<> run() {
    std::array<Registration, 2> signals;
    if (room_.options().handle_signals) {
      signals = {network_->watch_signals(stop_signals, [this] { stop(); }),
                 network_->watch_signals(reload_signals(), [this] { std::ignore = reload_keys(); })};
    }
    if (Result<> listening = listen(); !listening) return listening;

    Scene& scene = room_.scene();
    while (room_.is_open()) {
      scene.step();
      const Zone* zone = processor().zone();
      wait(zone != nullptr ? zone->time_to_next_tick() : scene.loop().time_to_next_step(scene.loop().now()));
      if (take_stop_request()) room_.close();
    }
    // Run one more frame, so that systems see each client's Disconnected.
    LoopAccess::force_frame(scene.loop());
    scene.step();
    stop_requested_ = false;
    return {};
  }

  void stop() {
    stop_requested_ = true;
    if (hooks_) network_->wake();
  }
  // A room is opened after its set-up, which may refuse to start it.
  void close() { hooks_ && !room_.is_open() ? stop() : room_.close(); }
  bool take_stop_request() { return stop_requested_.exchange(false); }

  [[nodiscard]] const RoomInfo& info() const { return info_; }
  void set_info(RoomInfo info) {
    if (const std::string fault = find_fault(info.properties); !fault.empty()) misuse({fault});
    if (std::exchange(info_, std::move(info)) != info_ && hooks_) hooks_->on_change();
  }

  void wait(Duration duration) {
    const TimePoint deadline = network_->now() + duration;
    for (TimePoint now = network_->now(); now < deadline;) {
      // Servicing every client after each packet would take quadratic time, so do it once per keep_alive_period.
      const TimePoint next_round = std::min(deadline, now + keep_alive_period);
      while ((now = network_->now()) < next_round) {
        room_.acceptor().is_busy() ? network_->poll() : network_->poll_until(next_round);
        room_.advance_handshakes();
      }
      if (now < deadline || room_.is_closing()) room_.keep_alive();
    }
  }

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] Room& room() { return room_; }
  [[nodiscard]] TickProcessor& processor() { return room_.processor(); }
  [[nodiscard]] Acceptor& acceptor() { return room_.acceptor(); }
  [[nodiscard]] Network& network() { return *network_; }

 private:
  Result<> open_listener() {
    const Result<std::string> url = listener_.open(url_);
    if (!url) return url.error();
    url_ = *url;
    return {};
  }

  std::atomic<bool> stop_requested_ = false;
  /// Set for a room of a room host.
  std::optional<RoomHooks> hooks_;
  RoomInfo info_;
  std::unique_ptr<Network> network_;
  Room room_;
  Listener listener_;
  /// Holds the actual ports after the first listen(), so that listening again reuses them.
  std::string url_;
  Registration save_signal_;
};

Server::Server(const Schema& schema, ServerOptions options)
    : Server(schema, std::move(options), make_socket_network(), nullptr) {}

Server::Server(const Schema& schema, ServerOptions options, std::unique_ptr<Network> network, const RoomHooks* hooks)
    : impl_(std::make_unique<Impl>(schema, std::move(options), std::move(network), hooks)) {}

Server::~Server() { impl_->room().shut_down(); }

Result<> Server::listen() { return impl_->listen(); }

const std::string& Server::url() const { return impl_->url(); }

void Server::close() { impl_->close(); }

void Server::stop_admitting(const std::string& message) {
  impl_->acceptor().refuse_new_clients({DisconnectReason::ServerShutDown, goodbye_text(message)});
}
bool Server::admitting() const { return impl_->acceptor().is_admitting(); }

const RoomInfo& Server::room() const { return impl_->info(); }

void Server::set_room_locked(bool is_locked) {
  RoomInfo info = room();
  info.is_locked = is_locked;
  impl_->set_info(std::move(info));
}

void Server::set_room_property(const std::string& key, RoomValue value) {
  RoomInfo info = room();
  info.properties[key] = std::move(value);
  impl_->set_info(std::move(info));
}

Result<> Server::reload_keys() { return impl_->reload_keys(); }
Result<> Server::run() { return impl_->run(); }

void Server::stop() { impl_->stop(); }

Scene& Server::scene() { return impl_->room().scene(); }

void Server::wait(Duration duration) { impl_->wait(duration); }

std::uint64_t Server::server_tick() const { return impl_->processor().tick(); }

Traffic Server::traffic() const { return impl_->network().total_traffic(); }
Capture& Server::capture() { return impl_->processor().recorder(); }
std::uint64_t Server::seed() const { return impl_->room().options().seed.value(); }

bool Server::starts_world() const { return impl_->processor().starts_world(); }

void Server::kick(Entity connection, const std::string& message) {
  RoomPeer* peer = impl_->processor().peer_of(connection);
  if (peer == nullptr) return;
  peer->kick({DisconnectReason::Kicked, goodbye_text(message)});
  if (const RemotePeer* client = peer->as_own_client(); client != nullptr && !scene().in_frame())
    client->stream().close(client->eviction.value());
}

void Server::set_attributes(Entity connection, std::vector<std::string> attributes) {
  TickProcessor& processor = impl_->processor();
  if (RemotePeer* client = processor.client_of(connection))
    return processor.set_attributes(*client, std::move(attributes));
  if (const RoomPeer* remote = processor.peer_of(connection))
    processor.zone()->set_attributes(remote->id(), attributes);
}

void Server::set_interest(Entity connection, std::vector<InterestQuery> queries, Entity anchor) {
  if (world().alive(anchor) && world().id_of(anchor).value == 0) misuse({"an anchor must be a replicated entity"});
  if (const std::string mistake = find_query_error(queries); !mistake.empty()) misuse({mistake});
  TickProcessor& processor = impl_->processor();
  const std::uint64_t id = world().id_of(anchor).value;
  if (connection == world().connection())
    return processor.context().interests.set(PeerId::Server, std::move(queries), id);
  if (RemotePeer* client = processor.client_of(connection))
    return processor.set_interest(*client, std::move(queries), id);
  if (const RoomPeer* remote = processor.peer_of(connection))
    processor.zone()->set_interest(remote->id(), {std::move(queries)}, id);
}

void Server::set_budget(Entity connection, std::size_t bytes_per_tick) {
  TickProcessor& processor = impl_->processor();
  if (RemotePeer* client = processor.client_of(connection)) return client->view().set_budget(bytes_per_tick);
  if (const RoomPeer* remote = processor.peer_of(connection))
    processor.zone()->set_budget(remote->id(), bytes_per_tick);
}

LinkStats Server::link_stats(Entity connection) {
  impl_->processor().measure_links();
  return impl_->processor().link_stats_of(connection).value_or(LinkStats{});
}

void Server::set_callers(std::uint32_t command, Rule rule) {
  impl_->processor().access_control().set_callers(command, std::move(rule));
}

Server ServerAccess::make(const Schema& schema, ServerOptions options, std::unique_ptr<Network> network) {
  return {schema, std::move(options), std::move(network), nullptr};
}

std::unique_ptr<Server> ServerAccess::make_room(const Schema& schema, ServerOptions options,
                                                std::unique_ptr<Network> network, const RoomHooks& hooks) {
  // NOLINTNEXTLINE(modernize-make-unique): the constructor is private
  return std::unique_ptr<Server>(new Server(schema, std::move(options), std::move(network), &hooks));
}

bool ServerAccess::take_stop_request(Server& server) { return server.impl_->take_stop_request(); }
Room& ServerAccess::room(Server& server) { return server.impl_->room(); }

void ServerAccess::set_driver(Server& server, TickDriver& driver) { server.impl_->room().set_driver(driver); }
Acceptor& ServerAccess::acceptor(Server& server) { return server.impl_->acceptor(); }
TickProcessor& ServerAccess::processor(Server& server) { return server.impl_->processor(); }
Network& ServerAccess::network(Server& server) { return server.impl_->network(); }
spdlog::logger& ServerAccess::logger(Server& server) { return server.impl_->room().logger(); }
void ServerAccess::watch(Server& server, Monitor& monitor) { server.impl_->room().set_monitor(monitor); }

void Server::set_validator(const TypeKey& type, Validator validator) {
  impl_->processor().validators().set(type, std::move(validator));
}

}  // namespace mayfly
