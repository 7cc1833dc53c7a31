// A laptop, a router and a server, each in a network namespace.

#include "networks/game_on_sockets.h"
#include "networks/mock_resolver.h"
#include "networks/namespaces.h"

namespace mayfly::test {
namespace {

class Routes : public GameOnSockets {
 protected:
  void SetUp() override {
    if (!hosts.add("server") || !hosts.add("router") || !hosts.add("laptop"))
      GTEST_SKIP() << "cannot make a network namespace, which takes iproute2, and root or user namespaces";
    hosts.enter("router");
    ASSERT_FALSE(HasFatalFailure());
    for (const char* setting : {"ipv4/ip_forward", "ipv6/conf/all/forwarding"})
      std::ofstream(std::string("/proc/sys/net/") + setting) << 1;
    plug_in("server", "1");
    plug_in("laptop", "2");
  }

  void plug_in(const std::string& host, const std::string& subnet) {
    hosts.connect(host, "router");
    hosts.ip("router", "address add 10.0." + subnet + ".1/24 dev " + host);
    hosts.ip("router", "address add fd00:" + subnet + "::1/64 dev " + host);
    give_addresses(host, subnet, "2");
  }

  void give_addresses(const std::string& host, const std::string& subnet, const std::string& number) {
    hosts.ip(host, "address add 10.0." + subnet + "." + number + "/24 dev router");
    hosts.ip(host, "address add fd00:" + subnet + "::" + number + "/64 dev router");
    hosts.ip(host, "route replace default via 10.0." + subnet + ".1");
    hosts.ip(host, "route replace default via fd00:" + subnet + "::1");
  }

  void serve(const std::vector<std::string>& addresses = {"[::]"}) {
    hosts.enter("server");
    ASSERT_TRUE(listen(addresses, 7777));
    hosts.enter("laptop");
  }

  void join_on_both_families() {
    serve();
    ASSERT_TRUE(joins(server_v4));
    ASSERT_TRUE(joins(server_v6));
  }

  bool all_are(ClientState state) {
    return std::ranges::all_of(clients, [state](const Client& client) { return client.state() == state; });
  }

  /// Expects every client to see a new entity, in the session that it had.
  void expect_sessions_go_on() {
    std::list<Tape<Disconnected>> ends;
    for (Client& client : clients) ends.emplace_back(client);
    const std::size_t count = server->world().query<Health>().count() + 1;
    server->world().spawn(Health{});
    for (Client& client : clients)
      EXPECT_TRUE(run_until([&] { return client.world().query<Health>().count() == count; }));
    for (const Tape<Disconnected>& tape : ends) EXPECT_THAT(tape.seen, IsEmpty());
    EXPECT_EQ(server->world().query<Connection>().count(), clients.size());
  }

  /// Both directions carry many full packets at once.
  void expect_bulk_to_pass() {
    serve();
    const std::string label(20'000, 'x');
    for (int count = 0; count < 10; ++count) server->world().spawn(Bag{.label = label});
    ASSERT_TRUE(joins(server_v4));
    World& view = clients.back().world();
    EXPECT_EQ(view.query<Bag>().count(), 10);

    const Entity own = server->world().spawn(Bag{});
    for (const auto& [entity, connection] : server->world().query<Connection>())
      server->world().assign_authority<Bag>(own, entity);
    ASSERT_TRUE(run_until([&] { return view.query<Authoritative<Bag>>().count() == 1; }));
    view.write<Bag>(view.entity_with(server->world().id_of(own))).label = label;
    EXPECT_TRUE(run_until([&] { return server->world().get<Bag>(own).label == label; }));
  }

  const std::string server_v4 = "10.0.1.2";
  const std::string server_v6 = "[fd00:1::2]";
  NetworkNamespaces hosts;
};

TEST_P(Routes, BrokenIpv6DoesNotStopAJoin) {
  hosts.ip("router", "route add blackhole fd00:1::2/128");
  serve();
  set_name_server([](const std::string&, Family) { return std::vector<std::string>{"fd00:1::2", "10.0.1.2"}; });
  ASSERT_TRUE(joins("game.test"));
  for (const auto& [entity, connection] : server->world().query<Connection>())
    EXPECT_THAT(connection.address, HasSubstr("10.0.2.2"));
}

TEST_P(Routes, ClientsNoticeThatTheirAddressHasGoneAndResumeFromTheNext) {
  ASSERT_NO_FATAL_FAILURE(join_on_both_families());
  hosts.ip("laptop", "address flush dev router scope global");
  ASSERT_TRUE(run_until([&] { return all_are(ClientState::Reconnecting); }));
  give_addresses("laptop", "2", "3");
  expect_sessions_go_on();
}

TEST_P(Routes, ClientsResumeWhenTheirAddressIsReplacedBetweenTwoFrames) {
  ASSERT_NO_FATAL_FAILURE(join_on_both_families());
  hosts.ip("laptop", "address flush dev router scope global");
  give_addresses("laptop", "2", "3");
  expect_sessions_go_on();
}

TEST_P(Routes, ClientsMoveToAnotherInterfaceWhenTheirsIsSwitchedOff) {
  ASSERT_NO_FATAL_FAILURE(join_on_both_families());
  hosts.ip("laptop", "link set dev router down");
  hosts.ip("laptop", "link set dev router name wifi");
  hosts.ip("router", "link set dev laptop down");
  hosts.ip("router", "link set dev laptop name wifi");
  plug_in("laptop", "3");
  hosts.enter("laptop");
  expect_sessions_go_on();
}

TEST_P(Routes, ANewAddressBesideTheOldAndASilentServerBreakNoLink) {
  ASSERT_NO_FATAL_FAILURE(join_on_both_families());
  give_addresses("laptop", "2", "3");
  hosts.ip("laptop", "route replace default via 10.0.2.1 src 10.0.2.3");
  hosts.ip("laptop", "address change fd00:2::2/64 dev router preferred_lft 0");
  for (const auto end = std::chrono::steady_clock::now() + 1s; std::chrono::steady_clock::now() < end;) {
    for (Client& client : clients) client.step();
    ASSERT_TRUE(all_are(ClientState::Connected));
    std::this_thread::sleep_for(5ms);
  }
  expect_sessions_go_on();
}

TEST_P(Routes, AnMtuOf1200AtBothEndsIsEnough) {
  for (const char* host : {"server", "laptop"}) {
    hosts.ip(host, "link set dev router mtu 1200");
    hosts.ip("router", std::string("link set dev ") + host + " mtu 1200");
  }
  expect_bulk_to_pass();
}

TEST_P(Routes, AnMtuOf1200ThatOnlyTheRouterKnowsIsEnough) {
  hosts.ip("router", "route replace 10.0.1.0/24 dev server mtu 1200");
  hosts.ip("router", "route replace 10.0.2.0/24 dev laptop mtu 1200");
  expect_bulk_to_pass();
}

TEST_P(Routes, BothWildcardsCanBeGivenInEitherOrder) {
  for (const std::vector<std::string>& addresses : {std::vector<std::string>{"0.0.0.0", "[::]"}, {"[::]", "0.0.0.0"}}) {
    ASSERT_NO_FATAL_FAILURE(serve(addresses));
    EXPECT_TRUE(joins(server_v4));
    EXPECT_TRUE(joins(server_v6));
    clients.clear();
  }
}

TEST_P(Routes, AServerListensOnBothFamiliesOfAName) {
  set_name_server([](const std::string&, Family) { return std::vector<std::string>{"fd00:1::2", "10.0.1.2"}; });
  ASSERT_NO_FATAL_FAILURE(serve({"game.test"}));
  EXPECT_TRUE(joins(server_v4));
  EXPECT_TRUE(joins(server_v6));
}

RUN_ON_EACH_SCHEME(Routes);

}  // namespace
}  // namespace mayfly::test
