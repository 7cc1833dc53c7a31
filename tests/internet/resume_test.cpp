#include <deque>

#include "capture/capture_reader.h"
#include "mayfly/rerun.h"
#include "net/keys.h"
#include "support/keys.h"
#include "support/raw_client.h"
#include "support/story.h"

namespace mayfly {
namespace {

class Resume : public Story {
 protected:
  explicit Resume(ServerOptions options = {}) : Story(std::move(options)) {}

  void take_offline(Client& client) {
    rig.link(client).cut();
    frame(server);
    rig.link(client).hold(Direction::ToServer);
    rig.tick(3);
  }

  void bring_back(Client& client) {
    rig.link(client).release();
    ASSERT_TRUE(rig.run_until([&] { return client.state() == ClientState::Connected; }));
    rig.tick(4);
  }

  /// The client gets the Welcome to a new session, and the server never gets its Ready.
  void lose_link_after_welcome(Client& client) {
    for (const Direction held : {Direction::ToClient, Direction::ToServer}) {
      rig.link(client).release();
      rig.link(client).hold(held);
      rig.tick(4);
    }
    rig.link(client).cut();
    rig.link(client).release();
  }

  bool is_reconnecting(Client& client) { return world.get<Connection>(rig.connection_of(client)).reconnecting; }

  const EntityId id = spawn(Health{}, Bag{});
  Tape<Disconnected> ends_at_server{server};
  Tape<Disconnected> ends_at_ann{ann};
  Tape<Connected> joins_at_ann{ann};
};

TEST_F(Resume, Rule29_HandlesHoldAndOnlyRealChangesAreTold) {
  const EntityId still = spawn(Health{5});
  const EntityId doomed = spawn(Health{});
  const Entity handle = in(ann, id);
  const Entity connection = rig.connection_of(ann);
  Tape<ReceivedUpdates<Health>> updates(ann);
  Tape<EntityAdded> added(ann);
  Tape<EntityRemoved> removed(ann);
  take_offline(ann);
  EXPECT_EQ(ann.state(), ClientState::Reconnecting);
  EXPECT_TRUE(ann.world().get<Connection>(ann.world().connection()).reconnecting);
  EXPECT_TRUE(is_reconnecting(ann));
  for (const int value : {1, 2, 3}) {
    write<Health>(server, id).current = value;
    write<Health>(server, still).current = value == 3 ? 5 : 9;
    rig.tick();
  }
  world.destroy(in(server, doomed));
  const EntityId brief = spawn(Health{});
  world.destroy(in(server, brief));
  spawn(Bag{});
  bring_back(ann);

  EXPECT_EQ(in(ann, id), handle);
  EXPECT_EQ(rig.connection_of(ann), connection);
  EXPECT_FALSE(is_reconnecting(ann));
  ASSERT_EQ(updates.seen.size(), 1U);
  EXPECT_EQ(updates.seen[0].current, 3);
  EXPECT_EQ(added.seen.size(), 1U);
  EXPECT_EQ(removed.seen.size(), 1U);
  EXPECT_EQ(ends_at_server.seen.size() + ends_at_ann.seen.size() + joins_at_ann.seen.size(), 0U);
  expect_all_in_step();
}

TEST_F(Resume, Rule29_NoEventOrResponseIsLostOrDoubledInEitherDirection) {
  const EntityId own = spawn(Health{});
  give<Health>(own, ann);
  world.tie(in(server, own), rig.connection_of(ann));
  const Subscription answering = answer_with_double<Ping>(server);
  Tape<ReceivedEvents<Damaged>> at_ann(ann);
  Tape<ReceivedEvents<Damaged>> at_server(server);
  Tape<CommandResponses<Ping>> responses(ann);
  rig.link(ann).set_latency(70ms);
  std::vector<Damaged> sent;
  for (int number = 1; number <= 900; ++number) {
    if (number % 100 == 0) number == 200 ? rig.link(ann).vanish() : rig.link(ann).cut();
    world.emit(in(server, id), sent.emplace_back(Damaged{number}));
    ann.world().emit(in(ann, own), Damaged{number});
    ann.world().request<Ping>({number}, {.timeout = 1min});
    write<Health>(ann, own).current = number;
    rig.tick();
  }
  rig.run_for(3s);
  EXPECT_EQ(at_ann.seen, sent);
  EXPECT_EQ(at_server.seen, sent);
  ASSERT_EQ(responses.seen.size(), sent.size());
  for (std::size_t index = 0; index < sent.size(); ++index)
    EXPECT_EQ(responses.seen[index].response.value, 2 * sent[index].amount);
  EXPECT_EQ(read<Health>(server, own).current, 900);
  EXPECT_THAT(ends_at_ann.seen, IsEmpty());
}

TEST_F(Resume, Rule29_AClientThatIsNotSteppingResumesToo) {
  Tape<ReceivedEvents<Damaged>> events(ann);
  for (int second = 1; second <= 60; ++second) {
    frame(server, [&](World&) { world.emit(in(server, id), Damaged{second}); });
    if (second % 7 == 0) rig.link(ann).cut();
    rig.advance(1s);
  }
  rig.tick(2);
  EXPECT_EQ(events.seen.size(), 60U);
  EXPECT_THAT(ends_at_server.seen, IsEmpty());
}

TEST_F(Resume, Rule29_AfterTheGraceItIsToldThatItHasANewSession) {
  const Entity handle = in(ann, id);
  Tape<CommandResponses<Ping>> responses(ann);
  take_offline(ann);
  ann.world().request<Ping>({1}, {.timeout = 1h});
  rig.run_for(19s);
  EXPECT_THAT(ends_at_server.seen, IsEmpty());
  rig.run_for(2s);
  ASSERT_EQ(ends_at_server.seen.size(), 1U);
  EXPECT_EQ(ends_at_server.seen[0].reason, DisconnectReason::LinkLost);
  bring_back(ann);
  ASSERT_EQ(ends_at_ann.seen.size(), 1U);
  EXPECT_EQ(ends_at_ann.seen[0].reason, DisconnectReason::SessionLost);
  EXPECT_EQ(joins_at_ann.seen.size(), 1U);
  EXPECT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::Disconnected));
  EXPECT_FALSE(ann.world().exists(handle));
  expect_all_in_step();
}

TEST_F(Resume, AGameMayAnswerSessionLostByConnectingItself) {
  const Subscription rejoining = ann.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    if (ann.world().has<Disconnected>(ann.world().connection())) EXPECT_TRUE(ann.connect(server.url(), "anna"));
  });
  take_offline(ann);
  rig.run_for(21s);
  bring_back(ann);
  ASSERT_EQ(joins_at_ann.seen.size(), 1U);
  EXPECT_EQ(joins_at_ann.seen[0].identity.name, "anna");
  EXPECT_EQ(world.query<Connection>().count(), 2U);
}

TEST_F(Resume, Rule26_ADeadLinkShowsWithinTheTimeoutAndEndsWithItsRealReason) {
  rig.link(ann).hold();
  rig.run_for(10s);
  EXPECT_EQ(ann.state(), ClientState::Reconnecting);
  EXPECT_TRUE(is_reconnecting(ann));
  rig.run_for(31s);
  for (const auto* ends : {&ends_at_ann, &ends_at_server}) {
    ASSERT_EQ(ends->seen.size(), 1U);
    EXPECT_EQ(ends->seen[0].reason, DisconnectReason::TimedOut);
  }
}

TEST_F(Resume, GivingUpOnAnAttemptThatTheServerAcceptedEndsNothing) {
  rig.link(ann).cut();
  frame(ann);
  rig.link(ann).hold(Direction::ToClient);
  rig.run_for(8s);
  bring_back(ann);
  EXPECT_THAT(ends_at_server.seen, IsEmpty());
}

TEST_F(Resume, AttemptsBackOff) {
  server.close();
  const std::unique_ptr<detail::Network> machine = detail::add_machine(rig);
  std::vector<TimePoint> attempts;
  ASSERT_TRUE(server.listen());
  Client& cat = rig.join();
  Tape<Disconnected> ends(cat);
  rig.link(cat).vanish();
  server.close();
  const auto listener =
      machine->listen(*detail::Url::parse(server.url()), [&](const auto&) { attempts.push_back(rig.now()); });
  ASSERT_TRUE(rig.run_until([&] { return machine->poll(), cat.state() == ClientState::Disconnected; }, 60s));
  ASSERT_GT(attempts.size(), 15U);
  EXPECT_LT(attempts.size(), 35U);
  EXPECT_LT(attempts[1] - attempts[0], 200ms);
  EXPECT_GT(attempts[10] - attempts[9], 999ms);
  EXPECT_THAT(ends.seen.at(0).message, HasSubstr("the last attempt to reconnect failed: the other end closed it"));
}

TEST_F(Resume, Rule22_AWorkerHasNoGrace) {
  Client& worker = rig.join({.join_payload = "one worker"});
  server.set_attributes(rig.connection_of(ann), {"worker"});
  rig.tick(2);
  rig.link(worker).cut();
  take_offline(ann);
  EXPECT_EQ(world.query<Connection>().count(), 1U);
  EXPECT_EQ(worker.state(), ClientState::Disconnected);
}

TEST_F(Resume, AKickBringsItsReasonAfterTheTick) {
  Tape<ReceivedEvents<Damaged>> events(ann);
  frame(server, [&](World&) {
    server.kick(rig.connection_of(ann), "no cheating");
    world.emit(in(server, id), Damaged{1});
  });
  rig.run_for(5s);
  EXPECT_EQ(events.seen.size(), 1U);
  for (const auto* ends : {&ends_at_ann, &ends_at_server}) {
    ASSERT_EQ(ends->seen.size(), 1U);
    EXPECT_EQ(ends->seen[0].reason, DisconnectReason::Kicked);
    EXPECT_EQ(ends->seen[0].message, "no cheating");
  }
}

TEST_F(Resume, AClientThatMissedItsKickOrReplacementDoesNotComeBack) {
  Tape<Disconnected> ends_at_bob(bob);
  take_offline(ann);
  take_offline(bob);
  server.kick(rig.connection_of(ann), "no cheating");
  Client& other_bob = rig.join({.join_payload = "bob"});
  for (Client* client : {&ann, &bob}) rig.link(*client).release();
  rig.run_for(5s);
  ASSERT_EQ(ends_at_ann.seen.size() + ends_at_bob.seen.size(), 2U);
  EXPECT_EQ(ends_at_ann.seen[0].message, "no cheating");
  EXPECT_EQ(ends_at_bob.seen[0].reason, DisconnectReason::Replaced);
  EXPECT_EQ(other_bob.state(), ClientState::Connected);
  EXPECT_EQ(world.query<Connection>().count(), 1U);
}

TEST_F(Resume, ALoginThatLosesItsLinkBeforeItIsAdmittedStillReplacesAnOlderOne) {
  Client& other_ann = rig.add_client({.join_payload = "ann"});
  lose_link_after_welcome(other_ann);
  rig.run_for(5s);
  EXPECT_EQ(other_ann.state(), ClientState::Connected);
  ASSERT_EQ(ends_at_ann.seen.size(), 1U);
  EXPECT_EQ(ends_at_ann.seen[0].reason, DisconnectReason::Replaced);
}

TEST_F(Resume, AClientYieldsToANewerLoginHoweverManySessionsItLoses) {
  take_offline(ann);
  rig.run_for(21s);
  Client& other_ann = rig.join({.join_payload = "ann"});
  lose_link_after_welcome(ann);
  rig.run_for(5s);
  EXPECT_EQ(other_ann.state(), ClientState::Connected);
  ASSERT_FALSE(ends_at_ann.seen.empty());
  EXPECT_EQ(ends_at_ann.seen.back().reason, DisconnectReason::Replaced);
}

TEST_F(Resume, WhatWasSentDuringAnOutageDoesNotReplaceTheReason) {
  take_offline(ann);
  ann.world().request<Ping>({});
  rig.tick(2);
  server.kick(rig.connection_of(ann), "no cheating");
  rig.link(ann).release();
  rig.run_for(5s);
  ASSERT_EQ(ends_at_ann.seen.size(), 1U);
  EXPECT_EQ(ends_at_ann.seen[0].message, "no cheating");
}

TEST_F(Resume, AClientWithinTheRatesSurvivesItsBacklog) {
  const EntityId own = spawn(Health{});
  give<Health>(own, ann);
  Tape<ReceivedEvents<Damaged>> events(server);
  take_offline(ann);
  for (int tick = 0; tick < 50 * 32; ++tick) {
    if (tick == 50 * 15) rig.link(ann).release();
    for (int count = 0; count < 90; ++count) ann.world().emit(in(ann, own), Damaged{});
    rig.tick();
  }
  rig.tick(2);
  EXPECT_EQ(events.seen.size(), 50U * 32 * 90);
  EXPECT_THAT(ends_at_ann.seen, IsEmpty());
}

TEST_F(Resume, ReceiptsReachAClientThatIsBehindOrHasBeenMadeAWorker) {
  const EntityId own = spawn(Bag{}, Access{.read = {.any_of = {"identity:cat"}}});
  Client& cat = rig.join({.join_payload = "cat",
                          .max_unacknowledged_bytes = 4'000'000,
                          .link_conditions = {.bytes_per_second = 1'500'000}});
  give<Bag>(own, cat);
  server.set_attributes(rig.connection_of(cat), {"worker"});
  for (int tick = 0; tick < 50 * 25; ++tick) {
    ASSERT_EQ(cat.state(), ClientState::Connected);
    write<Bag>(server, id).label.assign(40'000, static_cast<char>('a' + tick % 26));
    write<Bag>(cat, own).label.assign(20'000, static_cast<char>('a' + tick % 26));
    rig.tick();
  }
}

TEST_F(Resume, WhatALoadingClientHasYetToReadIsNotMissed) {
  for (int tick = 0; tick < 60; ++tick) {
    frame(server, [&](World&) { write<Bag>(server, id).label.assign(100'000, static_cast<char>('a' + tick % 26)); });
    rig.advance(200ms);
  }
  Tape<ReceivedUpdates<Bag>> updates(ann);
  rig.link(ann).cut();
  rig.advance(1s);
  rig.tick(2);
  EXPECT_EQ(updates.seen.size(), 60U);
  EXPECT_THAT(ends_at_ann.seen, IsEmpty());
}

struct TightResume : Resume {
  TightResume()
      : Resume({.second_login = SecondLogin::Refuse, .limits = {.max_connections = 2, .max_resume_bytes = 1000}}) {}

  void emit(int count) {
    for (; count > 0; --count) world.emit(in(server, id), Damaged{1});
    rig.tick(2);
  }
};

TEST_F(TightResume, MissingMoreThanIsKeptLosesTheSessionAndAFullServerStillResumes) {
  take_offline(ann);
  emit(70);
  bring_back(ann);
  EXPECT_THAT(ends_at_ann.seen, IsEmpty());

  take_offline(ann);
  emit(80);
  bring_back(ann);
  ASSERT_EQ(ends_at_ann.seen.size(), 1U);
  EXPECT_EQ(ends_at_ann.seen[0].reason, DisconnectReason::SessionLost);
  expect_all_in_step();
}

TEST_F(TightResume, SoDoesMissingItBeforeTheServerHasNoticed) {
  rig.link(ann).vanish();
  emit(200);
  ASSERT_TRUE(rig.run_until([&] { return !joins_at_ann.seen.empty(); }));
  EXPECT_EQ(ends_at_ann.seen.at(0).reason, DisconnectReason::SessionLost);
}

class Secrets : public Resume {
 protected:
  Secrets() {
    first.extras.set_can_resume(true);
    connection = first.join("eve");
  }

  /// With all that the session has been sent, since it claims to have had nothing.
  RawClient& attempt(std::uint64_t number, const std::string& key) {
    RawClient& client = later.emplace_back(rig);
    wire::Resume& request = *client.extras.mutable_resume();
    request.set_client(first.welcome.client());
    request.set_attempt(number);
    request.set_proof(detail::derive_key(key, number));
    client.say_hello("mallory");
    client.tick(2);
    return client;
  }

  RawClient first{rig};
  std::deque<RawClient> later;
  Entity connection;
};

TEST_F(Secrets, Rule30_ALateCloseOrFrameOnAReplacedLinkTouchesNothing) {
  RawClient& second = attempt(1, first.welcome.resume_key());
  EXPECT_EQ(second.kinds_heard.at(0), detail::MessageKind::Resumed);
  first.send(detail::MessageKind::Goodbye, {});
  first.hang_up();
  second.tick(5);
  EXPECT_FALSE(second.end());
  EXPECT_FALSE(world.get<Connection>(connection).reconnecting);
  EXPECT_THAT(ends_at_server.seen, IsEmpty());
}

TEST_F(Secrets, Rule30_AWrongProofGetsNothingOfTheSessionAndDoesNotHarmIt) {
  RawClient other(rig);
  other.extras.set_can_resume(true);
  other.join("other");
  EXPECT_EQ(other.welcome.resume_key().size(), 32U);
  for (const std::string& key : {other.welcome.resume_key(), std::string()}) {
    RawClient& thief = attempt(1, key);
    EXPECT_THAT(thief.kinds_heard, ElementsAre(detail::MessageKind::Welcome));
    EXPECT_NE(thief.welcome.client(), first.welcome.client());
  }
  first.tick();
  EXPECT_FALSE(first.end());
}

TEST_F(Secrets, AProofWorksOnceAndNotAfterALaterOne) {
  RawClient& second = attempt(5, first.welcome.resume_key());
  for (const std::uint64_t number : {5, 4}) {
    RawClient& echo = attempt(number, first.welcome.resume_key());
    EXPECT_THAT(echo.kinds_heard, IsEmpty());
    EXPECT_EQ(echo.end().value().reason, DisconnectReason::Refused);
  }
  second.tick();
  EXPECT_FALSE(second.end());
}

TEST(ResumedCapture, ReplaysAndRerunsWithTheSameOutageAndHoldsNoToken) {
  const Keys keys;
  const std::string servers = keys.file("server.mayfly", "");
  const std::string clients = keys.file("client.mayfly", "");
  const auto set_up = [](Server& server) {
    const Entity counter = server.world().spawn(Health{});
    return server.scene().on<UpdateFrame>([&world = server.world(), counter](const UpdateFrame&) {
      for (const auto& [entity, connection] : world.query<Connection>())
        world.write<Health>(counter).current += connection.reconnecting ? 1 : 0;
    });
  };
  const auto watch = [](Client& client, std::vector<bool>& seen) {
    return client.scene().on<UpdateFrame>(
        [&](const UpdateFrame&) { seen.push_back(client.state() == ClientState::Reconnecting); });
  };
  std::vector<bool> live;
  const std::string token = keys.token("ann");
  {
    Rig rig(game::schema(), {.tokens = keys.policy(), .capture = {.file = servers, .keep_join_payloads = true}});
    const Subscription counting = set_up(rig.server());
    Client& client = rig.add_client({.token = token, .capture = {.file = clients, .keep_join_payloads = true}});
    const Subscription watching = watch(client, live);
    rig.link(client).set_latency(100ms);
    rig.run_for(1s);
    rig.link(client).cut();
    rig.run_for(2s);
  }
  EXPECT_GT(std::ranges::count(live, true), 5);
  for (const std::string& file : {servers, clients}) {
    detail::CaptureReader reader(file);
    EXPECT_THAT(reader.header().SerializeAsString(), ::testing::Not(HasSubstr(token.substr(50, 40))));
    while (const auto record = reader.next()) EXPECT_EQ(record->find(token.substr(50, 40)), std::string_view::npos);
  }

  Subscription counting;
  const auto report =
      testing::rerun(servers, game::schema(), [&](Server& server, const auto&) { counting = set_up(server); });
  EXPECT_FALSE(report.value().divergence);

  Rig rig(game::schema());
  std::vector<bool> replayed;
  Client& viewer = rig.add_client({.url = "replay://" + clients});
  const Subscription watching = watch(viewer, replayed);
  rig.run_for(5s);
  replayed.resize(live.size());
  EXPECT_EQ(replayed, live);
}

}  // namespace
}  // namespace mayfly
