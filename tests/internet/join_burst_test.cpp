// Many handshakes at once: their order, and the work that leaves the game's thread.

#include <deque>

#include "listener/listener.h"
#include "mayfly/wire.pb.h"
#include "protocol/message_stream.h"
#include "sessions/acceptor.h"
#include "support/keys.h"
#include "support/story.h"
#include "virtual_network.h"

namespace mayfly {
namespace {

/// An acceptor whose authenticator takes 10 ms of virtual time, and clients that answer at once.
class JoinBurst : public ::testing::Test {
 protected:
  JoinBurst() {
    options.limits.max_handshake_time = 1s;
    options.authenticate = [this](const JoinRequest& request) -> Result<Identity> {
      checked.emplace_back(request.payload);
      network.advance_to(network.now() + 10ms);
      return Identity{};
    };
    EXPECT_TRUE(acceptor.open());
  }

  detail::MessageStream& dial() { return clients.emplace_back(clients_host.connect(url, nullptr), clients_host, 10s); }

  static void say_hello(detail::MessageStream& client, const std::string& name) {
    wire::Hello hello;
    hello.set_protocol_version(detail::protocol_version);
    hello.set_join_payload(name);
    client.send(detail::MessageKind::Hello, {hello.SerializeAsString()});
  }

  void step() {
    servers_host.poll();
    acceptor.pump();
    for (detail::PendingConnection& pending : acceptor.take_ready_clients()) {
      joined.push_back(pending.connection->join_payload);
      admitted.push_back(std::move(pending.stream));
    }
    clients_host.poll();
    for (detail::MessageStream& client : clients) {
      while (const auto message = client.receive()) {
        if (message->kind == detail::MessageKind::Welcome) client.send(detail::MessageKind::Ready, {});
      }
    }
    network.advance_to(network.now() + 1ms);
  }

  void run_for(Duration time) {
    for (const TimePoint end = network.now() + time; network.now() < end;) step();
  }

  detail::VirtualNetwork network;
  detail::VirtualHost servers_host{network};
  detail::VirtualHost clients_host{network};
  ServerOptions options{.logger = Log::silent()};
  detail::Acceptor acceptor{servers_host, options, *detail::SchemaAccess::model(game::schema()), "", *options.logger};
  detail::Listener listener{servers_host, options, *options.logger,
                            [this](const detail::IncomingLink& link) { acceptor.accept(link); }};
  detail::Url url = *detail::Url::parse(listener.open("tcp://127.0.0.1:0").value());
  std::deque<detail::MessageStream> clients;
  std::vector<std::unique_ptr<detail::MessageStream>> admitted;
  std::vector<std::string> checked;
  std::vector<std::string> joined;
};

TEST_F(JoinBurst, TheOldestGetInAndOnlyTheExcessTimesOut) {
  for (int index = 0; index < 300; ++index) say_hello(dial(), std::to_string(index));
  run_for(2s);
  // One second has room for 90 handshakes of 11 ms.
  ASSERT_GE(joined.size(), 89U);
  EXPECT_LE(checked.size(), joined.size() + 1) << "no time goes to those that are too late";
  for (std::size_t index = 0; index < joined.size(); ++index) EXPECT_EQ(joined[index], std::to_string(index));
  for (std::size_t index = joined.size(); index < clients.size(); ++index)
    EXPECT_EQ(clients[index].end().value().reason, DisconnectReason::TimedOut);
}

TEST_F(JoinBurst, AnOlderConnectionGoesFirstOnceItHasSpoken) {
  detail::MessageStream& slow = dial();
  for (const char* name : {"ann", "bob", "cat"}) say_hello(dial(), name);
  step();
  say_hello(slow, "slow");
  run_for(100ms);
  EXPECT_THAT(joined, ElementsAre("ann", "slow", "bob", "cat"));
}

TEST_F(JoinBurst, StrangersThatStallOrTrickleHoldUpNobody) {
  for (int count = 0; count < 100; ++count) dial();
  detail::MessageStream& trickler = dial();
  for (int count = 0; count < 20; ++count, step()) trickler.send(detail::MessageKind::Heartbeat, {});
  say_hello(trickler, "trickler");
  say_hello(dial(), "ann");
  step();
  EXPECT_THAT(checked, ElementsAre("ann", "trickler")) << "the older one has used up its priority";
  step();
  EXPECT_THAT(joined, ::testing::UnorderedElementsAre("ann", "trickler"));
  run_for(1s);
  EXPECT_EQ(clients.front().end().value().reason, DisconnectReason::TimedOut);
}

/// Holds one job, which the test runs in two steps.
class ManualWorkQueue final : public detail::WorkQueue {
 public:
  struct Job {
    std::function<void()> work;
    std::function<void()> done;
  };

  detail::Registration submit(std::function<void()> work, std::function<void()> done) override {
    ++job_count;
    auto made = std::make_shared<Job>(Job{std::move(work), std::move(done)});
    job = made;
    return made;
  }

  void finish() {
    const std::shared_ptr<Job> next = job.lock();
    ASSERT_TRUE(next);
    next->work();
    next->done();
  }

  std::weak_ptr<Job> job;
  int job_count = 0;
};

class QueuedTlsHandshake : public ::testing::Test {
 protected:
  void connect() {
    client = detail::Tls::for_client({.fingerprint = keys.fingerprint})->connect(socket, "127.0.0.1");
    client->write("hello");
    exchange();
  }

  void exchange() {
    for (int round = 0; round < 3; ++round) {
      host.poll();
      if (server) server->decode();
      if (client) client->decode();
    }
  }

  Keys keys;
  ManualWorkQueue queue;
  detail::VirtualNetwork network;
  detail::VirtualHost host{network};
  std::shared_ptr<detail::Link> server;
  detail::Network::Listener listener =
      host.listen(
              {"tls", "127.0.0.1", 0},
              [this](const auto& link) { server = detail::Tls::for_server(keys.tls)->accept(link, &queue); }, nullptr)
          .value();
  std::shared_ptr<detail::Link> socket = host.connect(listener.url, nullptr);
  std::shared_ptr<detail::Link> client;
};

TEST_F(QueuedTlsHandshake, OnlyTheClientHelloWaitsForTheQueue) {
  exchange();
  EXPECT_EQ(queue.job_count, 0) << "a silent connection costs nothing";
  connect();
  EXPECT_FALSE(client->established);
  queue.finish();
  exchange();
  EXPECT_EQ(server->input.view(), "hello");
  EXPECT_EQ(queue.job_count, 1);
}

TEST_F(QueuedTlsHandshake, AClientThatLeavesCancelsItsJob) {
  connect();
  ASSERT_FALSE(queue.job.expired());
  client->abort();
  exchange();
  EXPECT_THAT(server->end.value(), HasSubstr("during the TLS handshake"));
  server->close();
  EXPECT_TRUE(queue.job.expired());
}

TEST_F(QueuedTlsHandshake, AJobThatHasBegunOutlivesItsLink) {
  connect();
  const std::shared_ptr<ManualWorkQueue::Job> running = queue.job.lock();
  std::exchange(server, nullptr)->close();
  running->work();
  exchange();
  EXPECT_FALSE(client->established);
  EXPECT_TRUE(client->end);
}

TEST_F(QueuedTlsHandshake, AFailureKeepsItsCause) {
  socket->write("MFLY and more");
  exchange();
  queue.finish();
  EXPECT_EQ(server->end, "the other end does not speak TLS");
  exchange();
  EXPECT_TRUE(socket->input.view().starts_with("\x15")) << "the client is sent an alert";
}

}  // namespace
}  // namespace mayfly
