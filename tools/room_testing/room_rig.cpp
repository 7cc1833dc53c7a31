#include "mayfly/room_rig.h"

#include "rooms/room_host_core.h"
#include "testing/rig_clients.h"

namespace mayfly::testing {
namespace {

HostingOptions for_room_rig(HostingOptions options, const detail::RigClients& clients) {
  options.server = clients.for_rig(std::move(options.server));
  options.server.seed = options.server.seed.value_or(1);
  return options;
}

}  // namespace

struct RoomRig::Parts {
  Parts(const Schema& schema, std::vector<RoomType> types, HostingOptions options)
      : schema(schema),
        period(std::chrono::floor<Duration>(Seconds(1 / options.server.loop.frames_per_second))),
        host(schema, std::move(types), for_room_rig(std::move(options), clients),
             std::make_unique<detail::VirtualHost>(network), clients.clock()) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() { clients.clear(); }

  void step_host() {
    network.advance_to(network.now() + period);
    // A claim, a set-up and a hand-over take a turn each.
    for (int turn = 0; turn < 4; ++turn) {
      host.network().poll();
      host.turn();
    }
  }

  Schema schema;
  Duration period;
  detail::VirtualNetwork network;
  detail::RigClients clients{network};
  detail::RoomHostCore host;
};

RoomRig::RoomRig(const Schema& schema, std::vector<RoomType> types, HostingOptions options)
    : parts_(std::make_unique<Parts>(schema, std::move(types), std::move(options))) {
  if (const Result<> listening = parts_->host.listen(); !listening) detail::misuse({listening.error().message});
}

RoomRig::~RoomRig() = default;

Server* RoomRig::room(const std::string& name) { return parts_->host.server_of(name); }
TimePoint RoomRig::now() const { return parts_->network.now(); }
void RoomRig::drain() { parts_->host.drain(); }

Client& RoomRig::add_client(ClientOptions options) {
  options.url = parts_->host.url();
  const bool connects = options.room.has_value();
  return parts_->clients.add(parts_->schema, std::move(options), connects);
}

Client& RoomRig::join(RoomRequest room, ClientOptions options) {
  options.room = std::move(room);
  Client& client = add_client(std::move(options));
  detail::await_joining(client, [this](const std::function<bool()>& done) { return run_until(done); });
  return client;
}

void RoomRig::remove_client(Client& client) { parts_->clients.remove(client); }
Link RoomRig::link(Client& client) { return Link(parts_->clients.host_of(client)); }

void RoomRig::tick(int count) {
  for (int tick = 0; tick < count; ++tick) {
    parts_->step_host();
    parts_->clients.step();
  }
}

void RoomRig::advance(Duration duration) {
  for (const TimePoint end = now() + duration; now() < end;) parts_->step_host();
}

}  // namespace mayfly::testing
