// A server and its clients over ws:// and wss://, on virtual time.

#include <list>

#include "net/network.h"
#include "protocol/protocol.h"
#include "support/framed.h"
#include "support/keys.h"
#include "support/story.h"
#include "websocket/raw_peer.h"

namespace mayfly::websocket {
namespace {

class WebSocketServer : public ::testing::Test {
 protected:
  /// Connects from `address`, sends an upgrade request and a Hello, and returns the link.
  std::shared_ptr<detail::Link> knock(Rig& rig, const std::string& address, const std::string& fields) {
    const auto& machine = machines.emplace_back(detail::add_machine(rig, address));
    std::shared_ptr<detail::Link> link = links.emplace_back(machine->connect(*detail::Url::parse(rig.server().url())));
    wire::Hello hello;
    hello.set_protocol_version(detail::protocol_version);
    link->write(upgrade_request(fields) +
                frame(binary, "MFLY" + framed(detail::MessageKind::Hello, hello.SerializeAsString()) +
                                  framed(detail::MessageKind::Ready, {})));
    rig.tick(3);
    machine->poll();
    return link;
  }

  static std::vector<std::string> addresses(Rig& rig) {
    std::vector<std::string> found;
    for (const auto& [entity, connection] : rig.server().world().query<Connection>())
      found.push_back(connection.address.substr(0, connection.address.rfind(':')));
    return found;
  }

  Rig& start(ServerOptions options, const std::string& scheme = "ws") {
    options.logger = log.logger();
    return started.emplace(game::schema(), keys.over(scheme, std::move(options)));
  }

  Log log;
  Keys keys;
  std::optional<Rig> started;
  std::list<std::unique_ptr<detail::Network>> machines;
  std::vector<std::shared_ptr<detail::Link>> links;
};

TEST_F(WebSocketServer, Rule29_LargeValuesAndEventsSurviveCuts) {
  for (const char* scheme : {"ws", "wss"}) {
    Rig& rig = start({.send_threads = 2}, scheme);
    World& world = rig.server().world();
    for (int index = 0; index < 100; ++index) world.spawn(Bag{.label = std::string(10'000, 'x')});
    const Entity own = world.spawn(Bag{}, Health{});
    Client& ann = rig.join({.trust = {.fingerprint = keys.fingerprint}, .max_unread_bytes = 100});
    Tape<ReceivedEvents<Damaged>> events(ann);
    Tape<Disconnected> ends(ann);
    world.assign_authority<Bag>(own, rig.connection_of(ann));
    rig.tick(5);
    ann.world().write<Bag>(ann.world().entity_with(world.id_of(own))).label.assign(1'000'000, 'y');
    for (int amount = 0; amount < 100; ++amount) {
      world.emit(own, Damaged{amount});
      if (amount % 25 == 0) rig.link(ann).cut();
      rig.tick();
    }
    rig.run_for(3s);
    EXPECT_EQ(world.get<Bag>(own).label.size(), 1'000'000U);
    EXPECT_THAT(rig.differences(ann), IsEmpty());
    ASSERT_EQ(events.seen.size(), 100U);
    EXPECT_EQ(events.seen.back().amount, 99);

    rig.server().close();
    rig.tick(2);
    ASSERT_EQ(ends.seen.size(), 1U);
    EXPECT_EQ(ends.seen[0].reason, DisconnectReason::ServerShutDown);
  }
}

TEST_F(WebSocketServer, AForeignPageGetsNothingAndTheLogSaysWhatToDo) {
  Rig& rig = start({});
  const std::string answer(knock(rig, "127.0.0.1", "Origin: https://evil.example\r\n")->input.view());
  EXPECT_THAT(answer, ::testing::StartsWith("HTTP/1.1 403"));
  EXPECT_THAT(answer, ::testing::Not(HasSubstr("MFLY")));
  EXPECT_THAT(log.text(), HasSubstr("'https://evil.example', which --allow-origin does not name"));
  EXPECT_THAT(addresses(rig), IsEmpty());
}

TEST_F(WebSocketServer, BehindAProxyEachClientHasItsOwnLimit) {
  ServerOptions options{.allow_insecure = true, .websocket = {.trusted_proxies = {"10.0.0.1"}}};
  options.limits.max_connections_per_address = 2;
  Rig& rig = start(options);
  for (const char* client : {"203.0.113.1", "203.0.113.2", "203.0.113.1"})
    knock(rig, "10.0.0.1", std::string("X-Forwarded-For: ") + client + "\r\n");
  EXPECT_THAT(knock(rig, "10.0.0.1", "X-Forwarded-For: 203.0.113.1\r\n")->input.view(),
              HasSubstr("this address has 2 connections already"));
  for (const char* forged : {"203.0.113.3", "203.0.113.4"})
    knock(rig, "192.0.2.1", std::string("X-Forwarded-For: ") + forged + "\r\n");
  EXPECT_THAT(knock(rig, "192.0.2.1", "X-Forwarded-For: 203.0.113.5\r\n")->input.view(),
              ::testing::StartsWith("HTTP/1.1 503"));
  EXPECT_THAT(addresses(rig), ::testing::UnorderedElementsAre("ws://203.0.113.1", "ws://203.0.113.2",
                                                              "ws://203.0.113.1", "ws://192.0.2.1", "ws://192.0.2.1"));
}

TEST_F(WebSocketServer, AServerThatTrustsThisMachineRefusesWhatAProxyPassesOn) {
  Rig& rig = start({});
  for (const char* header : {"X-Forwarded-For: 203.0.113.9", "Forwarded: for=203.0.113.9", "X-Real-IP: 203.0.113.9"}) {
    EXPECT_THAT(knock(rig, "127.0.0.1", std::string(header) + "\r\n")->input.view(),
                ::testing::StartsWith("HTTP/1.1 403"));
  }
  EXPECT_THAT(log.text(), HasSubstr("needs tokens and --trusted-proxy"));
  EXPECT_THAT(addresses(rig), IsEmpty());
}

TEST_F(WebSocketServer, AProxyThatNamesItsClientInAnotherHeaderIsRefused) {
  Rig& rig = start({.allow_insecure = true, .websocket = {.trusted_proxies = {"10.0.0.1"}}});
  EXPECT_THAT(knock(rig, "10.0.0.1", "X-Real-IP: 203.0.113.9\r\n")->input.view(),
              ::testing::StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(log.text(), HasSubstr("address in X-Forwarded-For"));
}

TEST_F(WebSocketServer, EmptyFramesCountAgainstTheRateLimit) {
  ServerOptions options{.timeout = 1s, .resume_grace = 0s};
  options.limits.max_bytes_per_second = 10'000;
  Rig& rig = start(options);
  const std::shared_ptr<detail::Link> link = knock(rig, "127.0.0.1", "");
  Tape<Disconnected> ends(rig.server());
  std::string flood;
  for (int count = 0; count < 100'000; ++count) flood += frame(binary, "");
  link->write(flood);
  rig.run_for(3s);
  EXPECT_EQ(ends.seen.at(0).reason, DisconnectReason::LimitExceeded);
}

TEST_F(WebSocketServer, AnUpgradeThatNeverEndsTimesOut) {
  Rig& rig = start({});
  const auto& machine = machines.emplace_back(detail::add_machine(rig));
  const std::shared_ptr<detail::Link> link = machine->connect(*detail::Url::parse(rig.server().url()));
  link->write("GET /");
  for (int second = 0; second < 11; ++second) {
    link->write("x");
    rig.run_for(1s);
  }
  machine->poll();
  EXPECT_TRUE(link->end);
  EXPECT_THAT(log.text(), HasSubstr("the handshake took too long"));
}

TEST_F(WebSocketServer, UnsafeAndIdleSettingsAreRefused) {
  const auto objection = [](const ServerOptions& options) {
    const Result<> listening = Server(game::schema(), options).listen();
    return listening ? "" : listening.error().message;
  };
  EXPECT_THAT(objection({.url = "ws://0.0.0.0:0"}), HasSubstr("needs wss:// and tokens"));
  EXPECT_THAT(objection({.url = "ws://0.0.0.0:0", .tokens = keys.policy()}), HasSubstr("needs wss://;"));
  EXPECT_THAT(objection({.url = "wss://0.0.0.0:0", .tls = keys.tls}), HasSubstr("needs tokens"));
  EXPECT_THAT(objection({.url = "wss://127.0.0.1:0"}), HasSubstr("needs a certificate"));
  EXPECT_THAT(objection({.url = "ws://127.0.0.1:0", .tls = keys.tls}), HasSubstr("there is a certificate"));
  EXPECT_THAT(objection({.url = "ws://127.0.0.1:0/play"}), HasSubstr("every path"));
  EXPECT_THAT(objection({.url = "tcp://127.0.0.1:0", .websocket = {.origins = {"*"}}}), HasSubstr("is not ws://"));
  EXPECT_THAT(objection({.url = "ws://127.0.0.1:0", .websocket = {.trusted_proxies = {"127.0.0.1"}}}),
              HasSubstr("a proxy lets other machines in"));

  Client client(game::schema(), {.url = "ws://game.example/play", .token = keys.token("ann")});
  EXPECT_THAT(client.connect().error().message, HasSubstr("others could read the token: use wss://"));
}

}  // namespace
}  // namespace mayfly::websocket
