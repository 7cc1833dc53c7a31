#include "client/client_access.h"
#include "mayfly/wire.pb.h"
#include "protocol/message_stream.h"
#include "schema/model.h"
#include "support/story.h"

namespace mayfly {
namespace {

/// The test is the server.
class HostileServer : public ::testing::Test {
 protected:
  void start(ClientOptions options = {}, bool welcomes = true) {
    options.url = listener.url.to_string();
    // NOLINTNEXTLINE(modernize-make-unique): a Client cannot be moved
    client.reset(new Client(detail::ClientAccess::make(game::schema(), std::move(options), detail::add_machine(rig))));
    ASSERT_TRUE(client->connect());
    machine->poll();
    if (!welcomes) return;
    wire::Welcome welcome;
    welcome.set_descriptors(detail::SchemaAccess::model(game::schema())->descriptors());
    welcome.set_protocol_version(detail::protocol_version);
    welcome.set_resume_key("key");
    stream->send(detail::MessageKind::Welcome, {welcome.SerializeAsString()});
  }

  /// Why the client has left; empty if it has not.
  std::string step() {
    std::string why;
    Rig::frame(*client, [&](World& world) {
      for (const auto& [connection, end] : world.query<Disconnected>())
        why = std::string(to_string(end.reason)) + ": " + end.message;
    });
    return why;
  }

  std::string send(wire::Tick tick) {
    tick.set_number(++tick_number);
    stream->send(detail::MessageKind::Tick, {tick.SerializeAsString()});
    return step();
  }

  static wire::Tick adding_bag(std::int64_t entity, std::int64_t place, const std::string& label,
                               const std::string& slots = {}) {
    wire::Tick tick;
    tick.add_added_entities(entity);
    tick.add_components()->set_component(component_id<Bag>);
    wire::Rows& rows = *tick.mutable_components(0)->add_added();
    rows.add_places(place);
    rows.add_entities(entity);
    rows.add_columns(0);
    for (const std::size_t size : std::vector<std::size_t>{label.size(), slots.size(), 0, 0, 0})
      rows.add_blob_sizes(size + 1);
    rows.set_blobs(label + slots);
    return tick;
  }

  Rig rig{game::schema()};
  std::unique_ptr<detail::Network> machine = detail::add_machine(rig);
  std::shared_ptr<detail::Link> link;
  std::optional<detail::MessageStream> stream;
  detail::Network::Listener listener = *machine->listen(
      {"tcp", "127.0.0.1", 0}, [this](const auto& accepted) { stream.emplace(link = accepted, *machine, 10s); });
  std::unique_ptr<Client> client;
  std::uint64_t tick_number = 0;
};

TEST_F(HostileServer, HeartbeatsDoNotStretchTheHandshake) {
  start({.timeout = 2s}, /*welcomes=*/false);
  for (int count = 0; count < 19; ++count) {
    stream->send(detail::MessageKind::Heartbeat, {});
    rig.advance(100ms);
    ASSERT_EQ(step(), "");
  }
  rig.advance(100ms);
  EXPECT_EQ(step(), "TimedOut: the handshake took too long");
}

TEST_F(HostileServer, MessageSize) {
  start({.max_message_bytes = 1000});
  const auto tick_of_size = [&](std::size_t size) {
    wire::Tick tick;
    tick.set_number(1);
    for (tick.add_responses(); tick.ByteSizeLong() < size;)
      tick.mutable_responses(0)->mutable_payload()->push_back('x');
    return tick;
  };
  EXPECT_EQ(send(tick_of_size(1000)), "");
  EXPECT_THAT(send(tick_of_size(1001)), HasSubstr("LimitExceeded: a message of 1001 bytes"));
}

TEST_F(HostileServer, ListEntries) {
  start({.max_list_entries = 100});
  // The component's changes and its rows are entries too.
  EXPECT_EQ(send(adding_bag(1, 0, {}, *encode(Bag{.slots = std::vector<int>(98)}))), "");
  EXPECT_THAT(send(adding_bag(2, 1, {}, *encode(Bag{.slots = std::vector<int>(99)}))),
              HasSubstr("LimitExceeded: a tick has 101 list entries"));
}

TEST_F(HostileServer, ACompactValueIsCountedLikeAnyOther) {
  start({.max_list_entries = 100});
  EXPECT_THAT(send(adding_bag(1, 0, {}, '\0' + *encode(Bag{.slots = std::vector<int>(99)}))),
              HasSubstr("LimitExceeded: a tick has 101 list entries"));
}

TEST_F(HostileServer, ABlobChangesAtMostOnceInATick) {
  const auto splicing = [](int count) {
    wire::Tick tick;
    wire::ComponentChanges& changes = *tick.add_components();
    changes.set_component(component_id<Bag>);
    // One row at place 0, with no columns.
    changes.set_block(std::string("\1\0\0", 3));
    for (; count > 0; --count) changes.add_blob_changes()->mutable_splices()->Resize(3, 0);
    return tick;
  };
  start();
  ASSERT_EQ(send(adding_bag(1, 0, *encode(Bag{.label = "x"}))), "");
  EXPECT_EQ(send(splicing(1)), "");
  EXPECT_THAT(send(splicing(2)), HasSubstr("malformed"));
}

TEST_F(HostileServer, AFarPlaceCannotClaimMemory) {
  start({.max_world_bytes = 1'000'000});
  // A place of this component takes 208 bytes in its table, and about 260 on the game's side.
  EXPECT_EQ(send(adding_bag(1, 2000, {})), "");
  EXPECT_THAT(send(adding_bag(2, 2300, {})), HasSubstr("LimitExceeded: the world would take over 1000000 bytes"));
}

TEST_F(HostileServer, NorCanValuesThatPileUpThoughOnesThatGoAreFree) {
  start({.max_world_bytes = 1'000'000});
  const std::string label = *encode(Bag{.label = std::string(100'000, 'x')});
  for (int entity = 100; entity < 150; ++entity) {
    wire::Tick tick = adding_bag(entity, 0, label);
    tick.add_deleted_entities(entity);
    ASSERT_EQ(send(tick), "");
  }
  // Each is in a row and in a struct, and one more is on its way there.
  for (int entity = 1; entity <= 3; ++entity) ASSERT_EQ(send(adding_bag(entity, entity, label)), "");
  EXPECT_THAT(send(adding_bag(4, 4, label)), HasSubstr("LimitExceeded"));
}

TEST_F(HostileServer, NorCanATickByItsNumbersOrItsLength) {
  start({.max_world_bytes = 1'000'000});
  wire::Tick tick;
  tick.mutable_departed_entities()->Resize(200'000, 1);
  EXPECT_THAT(send(tick), HasSubstr("LimitExceeded: the world would take over"));
  start({.max_world_bytes = 1'000'000});
  tick.mutable_departed_entities()->Resize(2'000'000, 1);
  EXPECT_THAT(send(tick), HasSubstr("LimitExceeded: a message of 2000"));
}

TEST_F(HostileServer, ARowThatIsCutShortLeavesNothingBehind) {
  start();
  wire::Tick tick = adding_bag(1, 1000, *encode(Bag{.label = "label"}));
  tick.mutable_components(0)->mutable_added(0)->clear_blobs();
  EXPECT_THAT(send(tick), HasSubstr("ProtocolError"));
  EXPECT_EQ(client->world().query<Bag>().count(), 0U);
}

TEST_F(HostileServer, AcknowledgingWithoutReadingDoesNotFillTheClient) {
  start({.max_unacknowledged_bytes = 100'000});
  std::string why = send({});
  for (std::uint64_t frame = 1; frame < 1000 && why.empty(); ++frame) {
    client->world().request<QueryEntities>({{.entities = std::vector<std::uint64_t>(10'000)}});
    wire::Tick tick;
    tick.set_applied_frame(frame);
    why = send(tick);
  }
  EXPECT_THAT(why + step(), HasSubstr("LimitExceeded: the server is not keeping up"));
}

TEST_F(HostileServer, AResumeFromWhereTheClientNeverWasEndsIt) {
  start();
  send({});
  link->abort();
  step();
  machine->poll();
  wire::Receipt receipt;
  receipt.set_received_bytes(1);
  stream->send(detail::MessageKind::Resumed, {receipt.SerializeAsString()});
  EXPECT_THAT(step(), HasSubstr("ProtocolError"));
}

TEST_F(HostileServer, ItsGoodbyeIsSafeToPrint) {
  start();
  stream->close(DisconnectReason::Kicked, "\x1b[2J\n");
  EXPECT_EQ(step(), R"(Kicked: \x1b[2J\n)");
}

TEST(Backlog, AFrameTakesAboutAMillionUpdatesAndLeavesTheRest) {
  Rig rig(game::schema());
  World& world = rig.server().world();
  for (int count = 0; count < 10'000; ++count) world.spawn(Health{});
  Client& client = rig.join();
  for (int tick = 0; tick < 101; ++tick) {
    Rig::frame(rig.server(), [](World& own) {
      for (auto [entity, health] : own.query<Write<Health>>()) ++health.current;
    });
    rig.advance(100ms);
  }
  Rig::frame(client);
  EXPECT_EQ(client.server_tick(), rig.server().server_tick() - 1);
  Rig::frame(client);
  EXPECT_EQ(client.server_tick(), rig.server().server_tick());
}

}  // namespace
}  // namespace mayfly
