#include <algorithm>
#include <ranges>
#include <utility>

#include "base/then.h"
#include "differences.h"
#include "mayfly/testing.h"
#include "rig_clients.h"
#include "server/server_access.h"

namespace mayfly::testing {
namespace {

using detail::misuse;
using detail::VirtualHost;

ServerOptions with_seed(ServerOptions options) {
  options.seed = options.seed.value_or(1);
  return options;
}

void require(const Result<>& result) {
  if (!result) misuse({result.error().message});
}

}  // namespace

void Link::set_latency(Duration latency) { host_->outgoing().latency = host_->incoming().latency = latency; }

void Link::hold(Direction direction) {
  if (direction != Direction::ToClient) host_->outgoing().held = true;
  if (direction != Direction::ToServer) host_->incoming().held = true;
}

void Link::release() { host_->outgoing().held = host_->incoming().held = false; }

void Link::cut() { host_->cut(); }

void Link::vanish() { host_->vanish(); }

void Link::set_datagram_fate(std::function<std::vector<Duration>()> fate) {
  host_->incoming().datagram_fate = std::move(fate);
}

void Link::block_udp(bool is_blocked) { host_->outgoing().blocks_udp = is_blocked; }

struct Rig::Parts {
  Parts(const Schema& schema, ServerOptions options)
      : schema(schema),
        server(detail::ServerAccess::make(schema, detail::RigClients(network).for_rig(std::move(options)),
                                          std::make_unique<VirtualHost>(network))) {}

  Schema schema;
  detail::VirtualNetwork network;
  Server server;
  detail::RigClients clients{network};
};

Rig::Rig(const Schema& schema, ServerOptions options)
    : parts_(std::make_unique<Parts>(schema, with_seed(std::move(options)))) {
  require(server().listen());
}

Rig::~Rig() = default;

Server& Rig::server() { return parts_->server; }

TimePoint Rig::now() const { return parts_->network.now(); }

Client& Rig::add_client(ClientOptions options) { return add_client(parts_->schema, std::move(options)); }

Client& Rig::add_client(const Schema& schema, ClientOptions options) {
  if (!options.url.starts_with("replay://")) options.url = server().url();
  return parts_->clients.add(schema, std::move(options), /*connects=*/true);
}

Client& Rig::join(ClientOptions options) {
  Client& client = add_client(std::move(options));
  detail::await_joining(client, [this](const std::function<bool()>& done) { return run_until(done); });
  return client;
}

void Rig::remove_client(Client& client) { parts_->clients.remove(client); }

Entity Rig::connection_of(Client& client) {
  const std::vector<std::string>& addresses = parts_->clients.host_of(client).addresses();
  for (const std::string& address : std::views::reverse(addresses)) {
    for (const auto& [entity, connection] : server().world().query<Connection>()) {
      if (connection.address == address) return entity;
    }
  }
  return {};
}

Link Rig::link(Client& client) { return Link(parts_->clients.host_of(client)); }

void Rig::tick(int count) {
  // Rounded down, since a step that is a nanosecond late would run two frames.
  const auto period = std::chrono::floor<Duration>(server().scene().loop().frame_duration());
  for (int tick = 0; tick < count; ++tick) {
    parts_->network.advance_to(now() + period);
    server().step();
    parts_->clients.step();
  }
}

void Rig::advance(Duration duration) { server().wait(duration); }

void Rig::frame(Peer& peer, const std::function<void(World&)>& body) {
  peer.begin_frame();
  detail::run_then(
      [&] {
        if (body) body(peer.world());
      },
      [&] { peer.end_frame(); });
}

std::vector<std::string> Rig::differences(Client& client) {
  return detail::find_differences(server(), connection_of(client), client.world());
}

}  // namespace mayfly::testing

std::unique_ptr<mayfly::detail::Network> mayfly::detail::add_machine(testing::Rig& rig, const std::string& address) {
  return std::make_unique<VirtualHost>(rig.parts_->network, address);
}
