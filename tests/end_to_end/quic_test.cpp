// QUIC itself, on real loopback sockets.

#include "end_to_end/udp_relay.h"
#include "net/tls.h"
#include "support/keys.h"
#include "support/seeds.h"
#include "support/story.h"

namespace mayfly {
namespace {

using detail::Link;
using std::chrono::steady_clock;

bool repeat_until(const std::function<void()>& step, const std::function<bool()>& done) {
  for (const auto end = steady_clock::now() + 30s; !done(); step()) {
    if (steady_clock::now() > end) return false;
  }
  return true;
}

/// Two bare links with a NAT between them.
class QuicLinks : public ::testing::Test {
 protected:
  QuicLinks() { relay.emplace(listen({"quic", "127.0.0.1", 0}).to_string()); }

  detail::Url listen(const detail::Url& url) {
    listener =
        network->listen(
                   url, [this](std::shared_ptr<Link> link) { accepted.push_back(std::move(link)); }, &servers_tls)
            .value();
    return listener.url;
  }

  void dial(const TlsTrust& trust, const std::string& host = "127.0.0.1") {
    const detail::Tls tls = detail::Tls::for_client(trust).value();
    client = network->connect({"quic", host, detail::Url::parse(relay->url())->port}, &tls);
    client->write("hello");
  }

  Link& connect() {
    dial({.fingerprint = keys.fingerprint});
    EXPECT_TRUE(run_until([&] { return !accepted.empty() && !accepted.back()->input.empty(); }));
    return *accepted.back();
  }

  void step() {
    network->poll_until(steady_clock::now() + 1ms);
    relay->step();
  }
  bool run_until(const std::function<bool()>& done) {
    return repeat_until([this] { step(); }, done);
  }
  void run_for(Duration time) {
    run_until([end = steady_clock::now() + time] { return steady_clock::now() >= end; });
  }

  Keys keys;
  detail::Tls servers_tls = detail::Tls::for_server(keys.tls).value();
  std::unique_ptr<detail::Network> network = detail::make_socket_network();
  std::vector<std::shared_ptr<Link>> accepted;
  detail::Network::Listener listener;
  std::optional<UdpRelay> relay;
  std::shared_ptr<Link> client;
};

TEST_F(QuicLinks, DatagramsAloneGoOnAfterLossAndAnOutage) {
  Link& server = connect();
  ASSERT_TRUE(server.carries_datagrams());
  Dice dice(seeds(1).front());
  bool is_out = false;
  relay->filter = [&](std::string_view, bool) { return !is_out && !dice.one_in(20); };
  int arrived = 0;
  const auto flow_until = [&](const std::function<bool()>& done) {
    return run_until([&] {
      while (server.datagram_output.byte_count() < 4000)
        server.datagram_output.push(std::string(detail::max_datagram_bytes, 'x'));
      server.flush();
      for (; !client->datagram_input.empty(); ++arrived)
        EXPECT_EQ(client->datagram_input.pop().size(), detail::max_datagram_bytes);
      return done();
    });
  };
  for (int round = 0; round < 3; ++round) {
    ASSERT_TRUE(flow_until([&, goal = arrived + 200] { return arrived >= goal; })) << "round " << round;
    is_out = true;
    flow_until([end = steady_clock::now() + 300ms] { return steady_clock::now() >= end; });
    is_out = false;
  }
  EXPECT_TRUE(flow_until([&, goal = arrived + 200] { return arrived >= goal; }));
}

TEST_F(QuicLinks, AStreamArrivesWholeThroughLossAndAfterItsClose) {
  Link& server = connect();
  Dice dice(seeds(1).front());
  std::string sent(3'000'000, 0);
  for (char& byte : sent) byte = static_cast<char>(dice.bits());
  relay->filter = [&](std::string_view, bool) { return !dice.one_in(50); };
  server.write(sent);
  run_for(300ms);
  EXPECT_LT(client->input.size(), 1'200'000U) << "one that does not read holds the sender back";

  std::string received;
  ASSERT_TRUE(run_until([&] {
    if (server.unsent_bytes() < 50'000) server.close();
    received += client->input.view();
    client->input.consume(client->input.size());
    client->resume_reading();
    return client->end.has_value();
  }));
  EXPECT_TRUE(received == sent);
  EXPECT_EQ(client->end, "the other end closed it");
}

TEST_F(QuicLinks, AnAddressThatIsNotProvedGetsLessThanItSentAndNoLink) {
  std::size_t from_client = 0;
  std::size_t from_server = 0;
  relay->filter = [&](std::string_view packet, bool is_to_server) {
    (is_to_server ? from_client : from_server) += packet.size();
    return is_to_server;
  };
  dial({.fingerprint = keys.fingerprint});
  ASSERT_TRUE(run_until([&] { return from_client > 3000 && from_server > 0; }));
  run_for(50ms);
  EXPECT_LT(from_server, from_client / 4);
  EXPECT_THAT(accepted, IsEmpty());
}

TEST_F(QuicLinks, AProofHoldsOnlyForItsOwnAddress) {
  bool has_answered = false;
  relay->filter = [&](std::string_view, bool is_to_server) {
    return has_answered = has_answered || !is_to_server, true;
  };
  dial({.fingerprint = keys.fingerprint});
  ASSERT_TRUE(run_until([&] { return has_answered; }));
  relay->rebind();
  ASSERT_TRUE(run_until([&] { return client->end.has_value(); }));
  EXPECT_THAT(accepted, IsEmpty());
}

TEST_F(QuicLinks, GarbageHarmsNoConnection) {
  Link& server = connect();
  Dice dice(seeds(1).front());
  relay->filter = [&](std::string_view packet, bool) {
    // The packet is the relay's own buffer.
    if (dice.one_in(3))
      const_cast<char&>(packet[dice.below(std::min<std::size_t>(packet.size(), 40))]) = static_cast<char>(dice.bits());
    return true;
  };
  for (int count = 0; count < 200; ++count, step()) client->write("x");
  relay->filter = nullptr;
  EXPECT_TRUE(run_until([&] { return server.input.size() == 205; }));
}

TEST_F(QuicLinks, AHandshakeThatIsSpoiltOrGivenUpAtAnyPointHarmsNoOther) {
  Dice dice(seeds(1).front());
  relay->filter = [&](std::string_view packet, bool) {
    if (dice.one_in(3)) const_cast<char&>(packet[dice.below(packet.size())]) ^= 1;
    return true;
  };
  for (int round = 0; round < 150; ++round) {
    dial({.fingerprint = keys.fingerprint});
    for (int steps = dice.below(8); steps > 0; --steps) step();
    for (const std::shared_ptr<Link>& link : std::exchange(accepted, {})) {
      link->write("goodbye");
      link->close();
    }
    client->close();
  }
  relay->filter = nullptr;
  relay->cut();
  run_for(50ms);
  accepted.clear();
  EXPECT_TRUE(connect().established);
}

TEST_F(QuicLinks, ACrowdWaitsItsTurnAndNeedNotAskAgain) {
  std::map<std::string, int> proofs;
  // Each client's id is at the same place in all its first packets. Only the one with the proof has a token.
  relay->filter = [&](std::string_view packet, bool is_to_server) {
    const bool is_proof = is_to_server && (packet[0] & 0xF0) == 0xC0 && packet[39] != 0;
    const std::string id(packet.substr(23, 16));
    return !is_proof || accepted.size() == 100 || ++proofs[id] == 1;
  };
  std::vector<std::shared_ptr<Link>> crowd;
  for (int count = 0; count < 100; ++count) {
    dial({.fingerprint = keys.fingerprint});
    crowd.push_back(client);
    if (count % 25 == 24) step();
  }
  EXPECT_TRUE(run_until([&] { return std::ranges::all_of(crowd, &Link::established); }));
  EXPECT_EQ(proofs.size(), 100U);
}

TEST_F(QuicLinks, AStreamWriteAndADatagramShareOnePacket) {
  Link& server = connect();
  run_for(100ms);
  std::vector<std::size_t> sizes;
  relay->filter = [&](std::string_view packet, bool is_to_server) {
    if (!is_to_server) sizes.push_back(packet.size());
    return true;
  };
  server.datagram_output.push(std::string(900, 'x'));
  server.write(std::string(60, 'y'));
  ASSERT_TRUE(run_until([&] { return !client->datagram_input.empty(); }));
  EXPECT_EQ(client->input.size(), 60U);
  EXPECT_THAT(sizes, ::testing::Contains(::testing::Gt(960U)));
}

TEST_F(QuicLinks, AServerThatReadsInBatchesLeavesNoPacketUnreadInAPoll) {
  const std::unique_ptr<detail::Network> others = detail::make_socket_network();
  const detail::Tls tls = detail::Tls::for_client({.fingerprint = keys.fingerprint}).value();
  std::vector<std::shared_ptr<Link>> crowd(100);
  for (std::shared_ptr<Link>& link : crowd) link = others->connect(listener.url, &tls);
  const auto settle = [&](Duration time) {
    return run_until([&, end = steady_clock::now() + time] {
      others->poll();
      return steady_clock::now() >= end && accepted.size() == crowd.size() &&
             std::ranges::all_of(accepted, &Link::established);
    });
  };
  // The pause starts after the last handshake, since pacing holds back what a client writes just after its own.
  ASSERT_TRUE(settle(0ms));
  ASSERT_TRUE(settle(200ms));
  const auto received = [&] {
    std::size_t bytes = 0;
    for (const std::shared_ptr<Link>& link : accepted) bytes += link->input.size();
    return bytes;
  };
  // Loopback delivers a packet during its send, so each poll can read the byte that was just written.
  for (std::size_t index = 0; index < crowd.size(); ++index) {
    crowd[index]->write("x");
    network->poll();
    ASSERT_EQ(received(), index + 1);
  }
  // The socket is watched again after a quiet spell.
  ASSERT_TRUE(settle(50ms));
  crowd.front()->write("x");
  EXPECT_TRUE(run_until([&] { return received() == crowd.size() + 1; }));
}

TEST_F(QuicLinks, AServerThatHasRestartedSaysSo) {
  connect();
  relay->filter = [](std::string_view, bool is_to_server) { return is_to_server; };
  accepted.back()->abort();
  listener.registration.reset();
  accepted.clear();
  listen(listener.url);
  relay->step();
  relay->filter = nullptr;
  ASSERT_TRUE(run_until([&] { return client->end.has_value(); }));
  EXPECT_EQ(client->end, "the server no longer knows this connection");
}

TEST_F(QuicLinks, CertificatesAreJudgedAsForTls) {
  const auto outcome = [&](const TlsTrust& trust, const std::string& host) {
    dial(trust, host);
    EXPECT_TRUE(run_until([&] { return client->end || client->established; }));
    return client->end.value_or("trusted");
  };
  EXPECT_EQ(outcome({keys.tls.certificate_file}, "127.0.0.1"), "trusted");
  EXPECT_THAT(outcome({keys.tls.certificate_file}, "localhost"), HasSubstr("hostname mismatch"));
  EXPECT_THAT(outcome({}, "127.0.0.1"), HasSubstr("not trusted: self-signed"));
  EXPECT_THAT(outcome({.fingerprint = std::string(64, 'a')}, "127.0.0.1"), HasSubstr("pinned fingerprint"));
  EXPECT_EQ(outcome({.fingerprint = keys.fingerprint}, "localhost"), "trusted");
}

TEST_F(QuicLinks, APortCanBeListenedOnAgainWhileItsLinksSayGoodbye) {
  connect().close();
  listener.registration.reset();
  listen(listener.url);
  accepted.clear();
  EXPECT_TRUE(connect().established);
}

class QuicGame : public ::testing::Test {
 protected:
  QuicGame() {
    EXPECT_TRUE(server.listen());
    relay.emplace(server.url().substr(0, server.url().find(',')));
  }

  void step() {
    server.wait(1ms);
    Rig::frame(server, [this](World& world) { ++world.write<Health>(entity).current; });
    relay->step();
    Rig::frame(client);
  }
  bool run_until(const std::function<bool()>& done) {
    return repeat_until([this] { step(); }, done);
  }
  int health() {
    return client.synchronized() ? client.world().get<Health>(client.world().entity_with({1})).current : 0;
  }

  Keys keys;
  Server server{game::schema(),
                {.url = "quic://127.0.0.1:0,tls://127.0.0.1:0", .tls = keys.tls, .logger = Log::silent()}};
  Entity entity = server.world().spawn(Health{});
  std::optional<UdpRelay> relay;
  Client client{game::schema(), {.trust = {.fingerprint = keys.fingerprint}}};
};

TEST_F(QuicGame, AClientWhoseAddressChangesCarriesOnWithNoResume) {
  ASSERT_TRUE(client.connect(relay->url()));
  ASSERT_TRUE(run_until([&] { return health() > 100; }));
  for (int round = 0; round < 6; ++round) {
    relay->rebind();
    ASSERT_TRUE(run_until([&, goal = health() + 400] {
      EXPECT_EQ(client.state(), ClientState::Connected);
      return health() > goal || HasFailure();
    }));
  }
}

TEST_F(QuicGame, AClientFallsBackToTlsWhenUdpIsBlocked) {
  relay->filter = [](std::string_view, bool) { return false; };
  ASSERT_TRUE(client.connect(relay->url() + server.url().substr(server.url().find(','))));
  ASSERT_TRUE(run_until([&] { return health() > 0; }));
  EXPECT_THAT(client.world().get<Connection>(client.world().connection()).address, HasSubstr("tls://"));
}

TEST_F(QuicGame, AFailureNamesEachUrlThatWasTried) {
  Client doubter{game::schema(), {.url = server.url(), .logger = Log::silent()}};
  const Tape<Disconnected> ends(doubter);
  ASSERT_TRUE(doubter.connect());
  ASSERT_TRUE(run_until([&] { return doubter.step(), !ends.seen.empty(); }));
  EXPECT_THAT(ends.seen[0].message, ::testing::ContainsRegex("self-signed.*; before that, quic://.*self-signed"));
}

TEST(QuicServer, ItNeedsACertificateAndListensOnAllOfItsUrlsOrNone) {
  Server server{game::schema(), {.url = "tcp://127.0.0.1:0,quic://127.0.0.1:0", .logger = Log::silent()}};
  EXPECT_THAT(server.listen().error().message, HasSubstr("needs a certificate"));
  EXPECT_FALSE(server.admitting());
}

}  // namespace
}  // namespace mayfly
