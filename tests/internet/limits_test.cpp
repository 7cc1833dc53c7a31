#include <deque>

#include "capture/records.h"
#include "support/misuse.h"
#include "support/raw_client.h"
#include "support/story.h"

namespace mayfly {
namespace {

using Reason = DisconnectReason;

class Limit : public ::testing::Test {
 protected:
  void start(const Limits& limits) {
    rig.emplace(game::schema(),
                ServerOptions{.authenticate = grant_what_is_asked, .limits = limits, .logger = log.logger()});
    ends.emplace(rig->server());
  }

  World& world() { return rig->server().world(); }

  /// Returns the client's handle.
  template <class T>
  Entity give(Client& client) {
    owned = world().spawn(T{});
    world().assign_authority<T>(owned, rig->connection_of(client));
    rig->tick(3);
    return client.world().entity_with(world().id_of(owned));
  }

  /// None if it is still in.
  static std::optional<Reason> fate(RawClient& client) {
    client.tick(2);
    return client.end() ? std::optional(client.end()->reason) : std::nullopt;
  }

  RawClient& arrive(const std::string& address = "127.0.0.1") {
    rig->tick();
    return strangers.emplace_back(*rig, address);
  }

  RawClient& join(const std::string& address = "127.0.0.1") {
    arrive(address).join(std::to_string(strangers.size()));
    return strangers.back();
  }

  void expect_one_dropped(const char* text) {
    ASSERT_EQ(ends->seen.size(), 1U);
    EXPECT_EQ(ends->seen[0].reason, Reason::LimitExceeded);
    EXPECT_THAT(ends->seen[0].message, HasSubstr(text));
  }

  Log log;
  std::optional<Rig> rig;
  std::optional<Tape<Disconnected>> ends;
  std::deque<RawClient> strangers;
  Entity owned;
};

/// A request for a command that the server lacks, in a frame of exactly this size.
std::string frame_of_size(std::size_t size) {
  wire::PeerFrame frame;
  frame.add_requests()->set_command(99);
  while (frame.ByteSizeLong() < size) frame.mutable_requests(0)->mutable_payload()->push_back('x');
  return frame.SerializeAsString();
}

TEST_F(Limit, Connections) {
  start({.max_connections = 2});
  EXPECT_FALSE(fate(join()));
  EXPECT_FALSE(fate(join()));
  EXPECT_EQ(fate(join()), Reason::ServerFull);
  EXPECT_THAT(strangers.back().kinds_heard, IsEmpty());
  strangers.front().hang_up();
  EXPECT_FALSE(fate(join()));
}

TEST_F(Limit, ConnectionsFromOneAddress) {
  start({.max_connections_per_address = 2});
  for (const char* address : {"10.0.0.1", "::ffff:10.0.0.1", "10.0.0.2", "2001:db8::1", "2001:db8::2",
                              "2001:db8:0:1::1", "127.0.0.1", "127.0.0.1", "127.0.0.1"}) {
    EXPECT_FALSE(fate(join(address))) << address;
  }
  EXPECT_EQ(fate(join("10.0.0.1")), Reason::Overloaded);
  EXPECT_EQ(fate(join("2001:db8::3")), Reason::Overloaded);
  strangers.front().hang_up();
  rig->tick();
  EXPECT_FALSE(fate(join("10.0.0.1")));
}

TEST_F(Limit, SessionsThatAreWaitingCountAgainstTheirAddress) {
  start({.max_connections_per_address = 2});
  for (const char* name : {"ann", "bob"}) {
    RawClient& client = arrive("10.0.0.1");
    client.extras.set_can_resume(true);
    client.join(name);
    client.hang_up();
  }
  EXPECT_EQ(fate(join("10.0.0.1")), Reason::Overloaded);
  rig->run_for(21s);
  EXPECT_FALSE(fate(join("10.0.0.1")));
}

TEST_F(Limit, PendingHandshakes) {
  start({.max_pending_handshakes = 3});
  for (int count = 0; count < 3; ++count) arrive();
  EXPECT_FALSE(fate(strangers[0]));
  EXPECT_FALSE(fate(join()));
  EXPECT_EQ(fate(strangers[0]), Reason::Overloaded);
  EXPECT_FALSE(fate(strangers[1]));
}

TEST_F(Limit, ACrowdFromOneAddressPushesOutOnlyItsOwn) {
  start({.max_pending_handshakes = 3});
  RawClient& honest = arrive("10.0.0.1");
  for (int count = 0; count < 20; ++count) arrive("10.0.0.2");
  honest.join("ann");
  EXPECT_FALSE(fate(honest));
}

TEST_F(Limit, HandshakeTime) {
  start({.max_handshake_time = 1s});
  RawClient& prompt = arrive();
  RawClient& late = strangers.emplace_back(*rig);
  late.tick(49);
  prompt.join("prompt");
  late.tick();
  late.say_hello("late");
  EXPECT_FALSE(fate(prompt));
  EXPECT_EQ(fate(late), Reason::TimedOut);
}

TEST_F(Limit, MessageSizeBeforeAndAfterTheHandshake) {
  start({.max_message_bytes = 1000});
  RawClient& client = join();
  client.send(detail::MessageKind::PeerFrame, frame_of_size(1000));
  EXPECT_FALSE(fate(client));
  client.send(detail::MessageKind::PeerFrame, frame_of_size(1001));
  EXPECT_EQ(fate(client), Reason::LimitExceeded);

  // A hello has nine bytes beside its payload.
  arrive().join(std::string(detail::max_handshake_bytes - 9, 'x'));
  EXPECT_FALSE(fate(strangers.back()));
  arrive().join(std::string(detail::max_handshake_bytes - 8, 'y'));
  EXPECT_EQ(fate(strangers.back()), Reason::LimitExceeded);
}

TEST_F(Limit, Nesting) {
  start({});
  const auto query_of_depth = [](int depth) {
    const auto wrap = [](int number, const std::string& bytes) {
      std::string field;
      detail::append_field(field, number, bytes);
      return field;
    };
    std::string constraint;
    for (int level = 1; level < depth; ++level) constraint = wrap(6, constraint);
    wire::PeerFrame frame;
    frame.add_requests()->set_command(detail::Reflect<QueryEntities>::command_id);
    frame.mutable_requests(0)->set_payload(wrap(1, constraint));
    return frame;
  };
  RawClient& client = join();
  client.send(query_of_depth(64));
  EXPECT_FALSE(fate(client));
  client.send(query_of_depth(65));
  EXPECT_EQ(fate(client), Reason::ProtocolError);
}

TEST_F(Limit, ListEntriesInAValue) {
  start({.max_list_entries = 100});
  Client& client = rig->join();
  const Entity own = give<Bag>(client);
  // The write and its changed member are entries too.
  client.world().write<Bag>(own).slots.resize(98);
  rig->tick(2);
  client.world().write<Bag>(own).slots.assign(99, 1);
  rig->tick(2);
  EXPECT_EQ(world().get<Bag>(owned).slots.size(), 98U);
  expect_one_dropped("101 list entries, over the limit of 100");
}

TEST_F(Limit, ListEntriesInAFrameOfAnyoneButAWorker) {
  start({.max_list_entries = 100});
  for (const auto& [payload, count] : {std::pair("ann", 100), {"bob", 101}, {"one worker", 1000}}) {
    Client& client = rig->join({.join_payload = payload});
    for (int request = 0; request < count; ++request) client.world().request<Ping>({});
    rig->tick(2);
  }
  expect_one_dropped("101 list entries");
}

TEST_F(Limit, AListCannotGrowPastThemBitByBit) {
  start({.max_list_entries = 100});
  Client& client = rig->join();
  const Entity own = give<Bag>(client);
  for (int count = 0; count < 120; ++count) {
    client.world().write<Bag>(own).slots.push_back(count);
    rig->tick(3);
  }
  EXPECT_EQ(world().get<Bag>(owned).slots.size(), 100U);
  EXPECT_EQ(client.world().get<Bag>(own).slots.size(), 100U);
}

TEST_F(Limit, AMapCannotGrowPastThemBitByBit) {
  start({.max_list_entries = 10});
  Client& client = rig->join();
  const Entity own = give<Bag>(client);
  for (int item = 0; item < 20; ++item) {
    client.world().write<Bag>(own).items[std::to_string(item)] = 1;
    rig->tick(3);
  }
  EXPECT_EQ(world().get<Bag>(owned).items.size(), 10U);
  EXPECT_THAT(rig->differences(client), IsEmpty());
}

TEST_F(Limit, ASplicedInterestIsMeasuredBeforeItIsDecoded) {
  start({.max_list_entries = 100});
  RawClient client(*rig);
  const Entity entity = world().spawn(Interest{{{}}});
  world().assign_authority<Interest>(entity, client.join("splicer"));
  client.tick(3);
  wire::PeerFrame frame;
  wire::Write& write = *frame.add_writes();
  write.set_entity(world().id_of(entity).value);
  write.set_component(component_id<Interest>);
  write.set_epoch(client.epoch());
  // The inserted bytes start after the first query's tag, so they are no message by themselves.
  wire::BlobChange& change = *write.add_blob_changes();
  for (int query = 0; query < 1000; ++query) change.mutable_value()->append("\0\x0A", 2);
  for (const std::uint32_t count : {1, 0, 2000}) change.add_splices(count);
  client.send(frame);
  client.tick(3);
  ASSERT_EQ(client.ticks.back().refusals_size(), 1);
  EXPECT_THAT(client.ticks.back().refusals(0).reason(), HasSubstr("1001 entries are over the limit max_list_entries"));
}

TEST_F(Limit, InterestTermsAndShapes) {
  static Log clients_log;
  start({.max_interest_terms = 10, .max_interest_shapes = 2});
  Client& client = rig->join({.logger = clients_log.logger()});
  const Entity own = give<Interest>(client);
  const auto is_accepted = [&](const Constraint& constraint) {
    const Interest interest{{{.for_writer_of = component_id<Interest>, .constraint = constraint}}};
    client.world().write<Interest>(own) = interest;
    rig->tick(3);
    EXPECT_THAT(rig->differences(client), IsEmpty());
    return world().get<Interest>(owned) == interest;
  };
  EXPECT_TRUE(is_accepted({.entities = std::vector<std::uint64_t>(9)}));
  EXPECT_FALSE(is_accepted({.entities = std::vector<std::uint64_t>(10)}));
  EXPECT_TRUE(is_accepted({.any_of = {2, {.sphere = Sphere{1}}}}));
  EXPECT_FALSE(is_accepted({.any_of = {3, {.sphere = Sphere{1}}}}));
  for (const Log* side : {&log, &clients_log}) {
    EXPECT_THAT(side->text(), HasSubstr("11 terms are over the limit max_interest_terms of 10"));
    EXPECT_THAT(side->text(), HasSubstr("3 shapes are over the limit max_interest_shapes of 2"));
  }

  rig->server().set_callers<QueryEntities>({});
  Tape<CommandResponses<QueryEntities>> responses(client);
  for (const std::size_t count : {9, 10})
    client.world().request<QueryEntities>({{.entities = std::vector<std::uint64_t>(count)}});
  rig->tick(3);
  EXPECT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::Success, CommandStatus::ApplicationError));
}

TEST_F(Limit, AnInterestInATemplateIsHeldToThemToo) {
  start({.max_interest_shapes = 2});
  Client& client = rig->join();
  rig->server().set_callers<CreateEntity>({});
  rig->server().set_callers<AddComponents>({});
  rig->server().set_callers<LoadEntity>({});
  Access open;
  set_readers<Interest>(open, {});
  const EntityId plain = world().id_of(world().spawn(open));
  for (const std::size_t shapes : {3, 2}) {
    const EntityTemplate made = make_template(Interest{{{.constraint = {.any_of = {shapes, {.sphere = Sphere{1}}}}}}});
    const std::string refusal =
        shapes > 2 ? "in the Interest, 3 shapes are over the limit max_interest_shapes of 2" : "";
    EXPECT_EQ(rig->ask<CreateEntity>(client, {made}).message, refusal);
    EXPECT_EQ(rig->ask<AddComponents>(client, {plain, made}).message, refusal);
    EXPECT_EQ(rig->ask<LoadEntity>(client, {.key = "new", .otherwise = made}).message, refusal);
  }
}

TEST_F(Limit, MessagesASecond) {
  start({.max_messages_per_second = 100});
  RawClient& steady = join();
  RawClient& hasty = join();
  RawClient& worker = arrive();
  worker.join("one worker");
  for (int tick = 0; tick < 50 * 30; ++tick) {
    for (int count = 0; count < 2; ++count) steady.send({});
    for (int count = 0; count < 3; ++count) hasty.send({});
    for (int count = 0; count < 10; ++count) worker.send({});
    steady.tick();
  }
  EXPECT_EQ(steady.ticks.back().applied_frame(), 3000U);
  expect_one_dropped("more than 100 messages a second");
}

TEST_F(Limit, BytesASecond) {
  start({.max_bytes_per_second = 50'000});
  RawClient& steady = join();
  RawClient& hasty = join();
  // A header has three bytes.
  const std::string at_limit = frame_of_size(997);
  const std::string beyond = frame_of_size(1200);
  for (int tick = 0; tick < 50 * 30; ++tick) {
    steady.send(detail::MessageKind::PeerFrame, at_limit);
    hasty.send(detail::MessageKind::PeerFrame, beyond);
    steady.tick();
  }
  EXPECT_EQ(steady.ticks.back().applied_frame(), 1500U);
  expect_one_dropped("more than 50000 bytes a second");
}

TEST_F(Limit, ABurstIsSlowedAndLosesNothingAndEventsCountAsMessages) {
  start({.max_messages_per_second = 100});
  Client& client = rig->join();
  const Entity own = give<Health>(client);
  Tape<ReceivedEvents<Damaged>> events(rig->server());
  for (int count = 0; count < 200; ++count) Rig::frame(client, [&](World& view) { view.emit(own, Damaged{count}); });
  rig->tick();
  EXPECT_THAT(events.seen.size(), ::testing::AllOf(::testing::Ge(45U), ::testing::Le(55U)));
  rig->run_for(20s);
  EXPECT_EQ(events.seen.size(), 200U);
  EXPECT_THAT(ends->seen, IsEmpty());
}

TEST_F(Limit, ASmallWriteToALargeMapCostsAllOfIt) {
  start({.max_bytes_per_second = 100'000});
  Client& client = rig->join();
  const Entity own = give<Bag>(client);
  client.world().write<Bag>(own).items[std::string(10'000, 'k')] = 1;
  for (int tick = 0; tick < 50 * 12 && ends->seen.empty(); ++tick) {
    client.world().write<Bag>(own).items["a"] = tick;
    rig->tick();
  }
  expect_one_dropped("bytes a second");
}

TEST_F(Limit, QueuedBytes) {
  start({.max_queued_bytes = 100'000});
  join();
  const Entity entity = world().spawn(Health{});
  const auto queue_about = [&](int bytes) {
    // An event of this kind takes 13 bytes.
    for (int event = 0; event < bytes / 13; ++event) world().emit(entity, Damaged{1});
    rig->tick(2);
  };
  queue_about(600'000);
  queue_about(99'000);
  EXPECT_THAT(ends->seen, IsEmpty());
  queue_about(1'100);
  expect_one_dropped("reads too slowly");
}

TEST_F(Limit, BufferedBytesCostTheClientWithTheMost) {
  start({.max_buffered_bytes = 100'000});
  const auto send_part = [](RawClient& client, std::size_t size) {
    client.send_bytes("\x07\xff\xff\x3f" + std::string(size - 4, 'x'));
  };
  RawClient& small = join();
  RawClient& large = join();
  send_part(small, 40'000);
  send_part(large, 60'000);
  rig->tick(5);
  EXPECT_FALSE(fate(large));
  small.send_bytes("x");
  EXPECT_FALSE(fate(small));
  expect_one_dropped("buffers are over 100000 bytes");
  EXPECT_TRUE(fate(large));
}

TEST_F(Limit, WhatIsKeptForResumingGoesBeforeAnyClientDoes) {
  start({.max_buffered_bytes = 100'000});
  Client& loading = rig->join();
  const Entity entity = world().spawn(Bag{});
  for (int tick = 0; tick < 100; ++tick) {
    Rig::frame(rig->server(),
               [&](World&) { world().write<Bag>(entity).label.assign(10'000, static_cast<char>('a' + tick % 2)); });
    rig->advance(100ms);
  }
  rig->tick(2);
  EXPECT_THAT(ends->seen, IsEmpty());
  EXPECT_THAT(rig->differences(loading), IsEmpty());
}

TEST_F(Limit, CallersCannotBuryAHandler) {
  start({.max_queued_bytes = 20'000});
  Client& handler = rig->join();
  give<Health>(handler);
  Client& caller = rig->join();
  Tape<CommandResponses<Heal>> responses(caller);
  for (int count = 0; count < 1000; ++count) caller.world().request<Heal>(world().id_of(owned), {});
  rig->tick(3);
  EXPECT_THAT(responses.seen.size(), ::testing::AllOf(::testing::Gt(500U), ::testing::Lt(900U)));
  EXPECT_THAT(statuses(responses.seen), ::testing::Each(CommandStatus::Overloaded));
}

TEST_F(Limit, StrangersCannotFillTheLog) {
  start({});
  for (int count = 0; count < 500; ++count) strangers.emplace_back(*rig).send_bytes("junk");
  rig->run_for(2s);
  EXPECT_EQ(std::ranges::count(log.text(), '\n'), 1 + 20 + 1);
  EXPECT_THAT(log.text(), HasSubstr("480 more did not get in"));
}

TEST_F(Limit, AGoodbyeCannotForgeALogLineOrDriveATerminal) {
  start({});
  wire::Goodbye goodbye;
  goodbye.set_message("x\r\n[error] \x1b]0;title\x07\xc2\x9b");
  join().send(detail::MessageKind::Goodbye, goodbye.SerializeAsString());
  rig->tick();
  EXPECT_THAT(log.text(), HasSubstr(R"(is gone: x\r\n[error] \x1b]0;title\x07\x9b)"));
}

TEST_F(Limit, ZeroIsMisuse) { EXPECT_MISUSE(start({.max_connections = 0}), "must be positive"); }

}  // namespace
}  // namespace mayfly
