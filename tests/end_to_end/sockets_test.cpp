// Resuming, tokens and limits on real loopback sockets, with each transport.

#include "end_to_end/transports.h"
#include "support/keys.h"
#include "support/story.h"
#include "world/frame_hooks.h"

namespace mayfly {
namespace {

class Sockets : public TransportTest {
 protected:
  struct Player {
    Player(const std::string& url, const Keys& keys, const std::string& token)
        : client(game::schema(), {.url = url,
                                  .token = token,
                                  .trust = {.fingerprint = keys.fingerprint},
                                  .timeout = url.starts_with("quic") ? 1s : 10s}) {
      EXPECT_TRUE(client.connect());
    }

    Client client;
    Tape<Disconnected> ends{client};
    Tape<ReceivedEvents<Damaged>> events{client};
    Tape<CommandResponses<Ping>> responses{client};
  };

  Sockets() {
    EXPECT_TRUE(server.listen());
    relay = make_relay(server.url(), "127.0.0.2");
  }

  ServerOptions options() const {
    return keys.over(GetParam(), {.tokens = keys.policy(),
                                  .limits = {.max_connections_per_address = 3, .max_pending_requests = 100'000},
                                  .logger = Log::silent()});
  }

  Player& add(const std::string& token) { return players.emplace_back(relay->url(), keys, token); }

  Player& join(const std::string& name) {
    Player& player = add(keys.token(name));
    EXPECT_TRUE(run_until([&] { return player.client.synchronized() || !player.ends.seen.empty(); }));
    return player;
  }

  void step() {
    server.wait(1ms);
    Rig::frame(server, [this](World&) { hear_server(); });
    relay->step();
    for (Player& player : players) {
      detail::LoopAccess::force_frame(player.client.scene().loop());
      player.client.step();
    }
  }

  void hear_server() {
    for (const auto& [entity, requests] : world.query<CommandRequests<Ping>>()) {
      for (const auto& request : requests) request.respond({request.payload.value * 2});
    }
    for (const auto& [entity, events] : world.query<ReceivedEvents<Damaged>>())
      at_server.insert(at_server.end(), events.begin(), events.end());
    for (const auto& [entity, joined] : world.query<Connected>()) connections.push_back(entity);
    end_count += world.query<Disconnected>().count();
  }

  bool run_until(const std::function<bool()>& done) {
    for (const auto end = std::chrono::steady_clock::now() + 30s; !done(); step()) {
      if (std::chrono::steady_clock::now() > end) return false;
    }
    return true;
  }

  Keys keys;
  Server server{game::schema(), options()};
  World& world = server.world();
  Entity shared = world.spawn(Health{}, Bag{.label = "a plain secret"});
  std::unique_ptr<Relay> relay;
  std::list<Player> players;
  std::vector<Damaged> at_server;
  std::vector<Entity> connections;
  std::size_t end_count = 0;
};

TEST_P(Sockets, Rule29_CutsLoseAndDoubleNothing) {
  Player& ann = join("ann");
  World& view = ann.client.world();
  const Entity own = world.spawn(Health{});
  world.assign_authority<Health>(own, connections.at(0));
  ASSERT_TRUE(run_until([&] { return view.has_authority<Health>(view.entity_with(world.id_of(own))); }));
  const Entity handle = view.entity_with(world.id_of(own));
  std::vector<Damaged> sent;
  const auto send_and_step = [&] {
    const Damaged event = sent.emplace_back(Damaged{static_cast<int>(sent.size())});
    world.emit(shared, event);
    view.emit(handle, event);
    view.request<Ping>({event.amount}, {.timeout = 1min});
    step();
  };
  for (int round = 0; round < 6; ++round) {
    for (int count = 0; count < 20; ++count) send_and_step();
    round % 2 == 0 ? relay->cut() : relay->cut_for_clients();
    for (const ClientState state : {ClientState::Reconnecting, ClientState::Connected}) {
      ASSERT_TRUE(run_until([&] { return send_and_step(), ann.client.state() == state; }));
    }
  }
  ASSERT_TRUE(run_until([&] { return ann.responses.seen.size() >= sent.size(); }));
  EXPECT_EQ(ann.events.seen, sent);
  EXPECT_EQ(at_server, sent);
  for (const Damaged& event : sent) EXPECT_EQ(ann.responses.seen[event.amount].response.value, 2 * event.amount);
  EXPECT_EQ(connections.size() + end_count + ann.ends.seen.size(), 1U);
}

TEST_P(Sockets, Rule30_ALateCloseTouchesNothingAndANewClientStartsClean) {
  Player& ann = join("ann");
  relay->cut_for_clients();
  world.emit(shared, Damaged{1});
  ASSERT_TRUE(run_until([&] { return !ann.events.seen.empty(); }));
  relay->close_strays();
  for (int count = 0; count < 50; ++count) {
    step();
    ASSERT_FALSE(world.get<Connection>(connections.at(0)).reconnecting);
    ASSERT_EQ(ann.client.state(), ClientState::Connected);
  }
  EXPECT_EQ(end_count, 0U);

  ann.client.world().request<Ping>({1});
  step();
  relay->cut();
  players.clear();
  world.emit(shared, Damaged{2});
  step();
  Player& next = join("ann");
  next.client.world().request<Ping>({5});
  ASSERT_TRUE(run_until([&] { return !next.responses.seen.empty(); }));
  EXPECT_EQ(next.responses.seen.at(0).response.value, 10);
  EXPECT_THAT(next.events.seen, IsEmpty());
}

TEST_P(Sockets, OnlyEncryptionHidesTheTokenAndTheWorld) {
  join("ann");
  for (const char* text : {"eyJhbGci", "a plain secret"})
    EXPECT_EQ(relay->overheard.find(text) == std::string::npos, GetParam() != "tcp");
}

TEST_P(Sockets, BadTokensGetNothingButTheReason) {
  const std::string good = keys.token("ann");
  for (const auto& [token, reason] : std::vector<std::pair<std::string, std::string>>{
           {*mint_token(keys.secret, {{"ann"}, "game", -1h}), "expired"},
           {*mint_token(keys.secret, {{"ann"}, "shop"}), "another audience"},
           {good.substr(0, good.rfind('.') + 1), "is not signed"},
           {*mint_token(keys.tls.key, {{"ann"}, "game"}), "not signed with a key"}}) {
    Player& stranger = add(token);
    ASSERT_TRUE(run_until([&] { return !stranger.ends.seen.empty(); }));
    EXPECT_THAT(stranger.ends.seen[0].message, HasSubstr(reason));
  }
  EXPECT_THAT(connections, IsEmpty());
  EXPECT_EQ(relay->overheard.find("Health"), std::string::npos);
}

TEST_P(Sockets, AnAddressHasOnlySoManyConnections) {
  for (const char* name : {"ann", "bob", "cat"}) EXPECT_THAT(join(name).ends.seen, IsEmpty());
  EXPECT_EQ(join("dan").ends.seen.size(), 1U);
  EXPECT_EQ(connections.size(), 3U);
}

RUN_ON_EACH_TRANSPORT(Sockets);

}  // namespace
}  // namespace mayfly
