// All that a client can send, from its first byte on. An honest client must stay connected, and correct.

#include "fuzz/fuzz.h"
#include "fuzz/stage.h"
#include "support/framed.h"
#include "support/keys.h"
#include "support/raw_client.h"

namespace mayfly::fuzz {
namespace {

using detail::MessageKind;

/// The first byte of an input. A stranger's parts are bytes, and the others' each a kind and a body.
enum Role : std::uint8_t { Stranger, StrangerAtTokens, Player, Worker, RoleCount };

const Keys& keys() {
  static const Keys made;
  return made;
}

std::string part(const wire::PeerFrame& frame) {
  return static_cast<char>(MessageKind::PeerFrame) + frame.SerializeAsString() + std::string(separator);
}

/// The stranger holds every component of entity 1, under epochs that count up in the order of their ids.
wire::PeerFrame writing(std::uint32_t component, std::uint64_t epoch, std::uint32_t blob, const std::string& value) {
  wire::PeerFrame frame;
  wire::Write& write = *frame.add_writes();
  write.set_entity(1);
  write.set_component(component);
  write.set_epoch(epoch);
  write.add_blob_changes()->set_blob(blob);
  write.mutable_blob_changes(0)->set_value(value);
  return frame;
}

template <class C>
wire::PeerFrame asking(const typename C::Request& payload) {
  wire::PeerFrame frame;
  wire::Request& request = *frame.add_requests();
  request.set_command(detail::Reflect<C>::command_id);
  request.set_payload(*encode(payload));
  request.set_timeout_ms(1000);
  return frame;
}

}  // namespace

std::vector<std::string> examples() {
  const Constraint constraint{.sphere = Sphere{5, {}, true}, .any_of = {{.box = Cuboid{{1, 1, 1}}}, {.entities = {2}}}};
  wire::PeerFrame health = health_write({1}, 4, 7);
  wire::Emission& emission = *health.add_emissions();
  emission.set_epoch(4);
  emission.add_audience("red");
  emission.mutable_event()->set_entity(1);
  emission.mutable_event()->set_component(1001);
  emission.mutable_event()->set_event(1);
  health.add_answers()->set_id(1);
  health.add_releases()->set_entity(1);
  wire::PeerFrame position = health_write({1}, 1, 700);
  position.mutable_writes(0)->set_component(component_id<Position>);
  const EntityTemplate bag{{{1002, *encode(game::Bag{.label = "new"})}}};

  std::vector<std::string> made;
  for (const wire::PeerFrame& frame :
       {health, position, writing(1002, 5, 2, *encode(game::Bag{.items = {{"gem", 1}}})),
        writing(1002, 5, 1, *encode(game::Bag{.slots = {1, 2}})),
        writing(component_id<Interest>, 3, 0, *encode(Interest{{{1001, constraint, {1001}, 10, 1, 2}}})),
        writing(component_id<Access>, 2, 0, *encode(Access{.read = {.any_of = {"red"}}})), asking<game::Ping>({3}),
        asking<CreateEntity>({bag}), asking<DeleteEntity>({2}), asking<ReserveIds>({3}),
        asking<QueryEntities>({{.components = {1001}}}), asking<AddComponents>({{2}, bag}),
        asking<RemoveComponents>({{1}, {1002}}), asking<AssignAuthority>({{2}, {1001}, "honest"})}) {
    for (const Role role : {Player, Worker}) made.push_back(static_cast<char>(role) + part(frame) + part(health));
  }
  wire::Hello hello;
  hello.set_protocol_version(detail::protocol_version);
  hello.set_token(keys().token("eve"));
  hello.set_can_resume(true);
  hello.mutable_resume()->set_client(1);
  for (const Role role : {Stranger, StrangerAtTokens}) {
    made.push_back(static_cast<char>(role) + std::string(detail::preamble) +
                   framed(MessageKind::Hello, hello.SerializeAsString()) + framed(MessageKind::Ready, {}) +
                   std::string(separator) + framed(MessageKind::PeerFrame, health.SerializeAsString()) +
                   framed(MessageKind::Heartbeat, "\x08\x01") + framed(MessageKind::Goodbye, "\x08\x01"));
  }
  return made;
}

void try_input(std::string_view input) {
  static const std::string honest_token =
      mint_token(keys().secret, {{"honest"}, "game", std::chrono::hours{1000}}).value();
  const auto role = static_cast<Role>(take_byte(input) % RoleCount);
  ServerOptions options = quiet_server();
  options.limits.max_list_entries = 200;
  if (role == StrangerAtTokens) options.tokens = keys().policy();
  testing::Rig rig(game::schema(), options);
  World& world = rig.server().world();
  rig.server().validate<game::Health>([](const auto& attempt) { return attempt.after.current != 13; });
  const Subscription playing = rig.server().scene().on<UpdateFrame>([&](const UpdateFrame&) {
    for (const auto& [entity, requests] : world.query<CommandRequests<game::Ping>>()) requests.front().respond({1});
  });
  Client& honest = rig.add_client({.join_payload = "honest", .token = honest_token, .logger = options.logger});
  RawClient stranger(rig);
  stranger.extras.set_can_resume(true);
  const Entity connection = role >= Player ? stranger.join(role == Worker ? "eve worker" : "eve") : world.connection();
  const Entity held = world.spawn(Position{}, Access{}, Interest{}, game::Health{}, game::Bag{});
  world.assign_authority<Position, Access, Interest, game::Health, game::Bag>(held, connection);
  world.spawn(Position{1}, game::Health{});
  world.request<game::Heal>(held, {1});
  rig.tick();

  const std::vector<std::string_view> parts = parts_of(input);
  for (std::string_view bytes : std::span(parts).first(std::min<std::size_t>(parts.size(), 8))) {
    if (role >= Player) {
      const auto kind = static_cast<MessageKind>(take_byte(bytes));
      stranger.send(kind, std::string(bytes));
    } else {
      stranger.send_bytes(std::string(bytes));
    }
    rig.tick();
  }
  rig.tick(3);
  // With no tokens, a stranger may simply ask to be that client, and replace it.
  if (honest.state() != ClientState::Connected && role == Stranger) return;
  require(honest.state() == ClientState::Connected, "the honest client stays");
  // Queries that were written for it may cap its rates.
  if (world.query<Interest>().count() == 1 && world.alive(held) && world.has<Interest>(held) &&
      world.get<Interest>(held).queries.empty()) {
    require(rig.differences(honest).empty(), "the honest client has the server's state");
  }
}

}  // namespace mayfly::fuzz
