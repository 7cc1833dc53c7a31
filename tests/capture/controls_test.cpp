#include "capture/viewer.h"
#include "next_game.mayfly.h"
#include "other_game.mayfly.h"

namespace mayfly {
namespace {

class Controls : public ::testing::Test {
 protected:
  Controls() { record_counting("count.mayfly", 200); }

  test::ScratchFolder folder;
};

TEST_F(Controls, ItPlaysAtTheRecordedPaceTimesTheSpeed) {
  Viewer viewer("count.mayfly");
  viewer.run_for(1s);
  EXPECT_NEAR(count_in(viewer.world()), 50, 1);
  viewer.replay().set_speed(2);
  viewer.run_for(1s);
  EXPECT_NEAR(count_in(viewer.world()), 150, 2);
  EXPECT_EQ(viewer.client.scene().frame().dt, Seconds{0.02});
  viewer.replay().set_speed(-0.5);
  viewer.run_for(2s);
  EXPECT_NEAR(count_in(viewer.world()), 100, 2);
  EXPECT_MISUSE(viewer.replay().set_speed(0), "pause()");
}

TEST_F(Controls, APausedReplayDrawsAndSteps) {
  Viewer viewer("count.mayfly");
  int draws = 0;
  const Subscription drawing =
      viewer.client.scene().on<RenderScene>([&](const RenderScene& frame) { draws += frame.replay; });
  viewer.seek(std::uint64_t{70});
  viewer.run_for(200ms);
  EXPECT_EQ(count_in(viewer.world()), 70);
  EXPECT_EQ(draws, 11);
  viewer.step(3);
  EXPECT_EQ(count_in(viewer.world()), 73);
  viewer.step(-40);
  EXPECT_EQ(count_in(viewer.world()), 33);
  viewer.replay().resume();
  viewer.run_for(200ms);
  EXPECT_NEAR(count_in(viewer.world()), 43, 1);
}

TEST_F(Controls, ASeekGivesOneUpdateEvenWhileAReleaseIsInFlight) {
  {
    Rig rig(game::schema());
    Client& client = rig.join({.capture = {.file = "client.mayfly"}});
    rig.link(client).set_latency(100ms);
    const Subscription counting = client.scene().on<UpdateFrame>([&](const Frame&) {
      for (auto [entity, health] : client.world().query<Write<Health>>()) ++health.current;
    });
    World& world = rig.server().world();
    const Entity entity = world.spawn(Health{});
    for (const Entity writer : {rig.connection_of(client), world.connection()}) {
      world.assign_authority<Health>(entity, writer);
      rig.run_for(500ms);
    }
  }

  Viewer viewer("client.mayfly");
  std::vector<std::size_t> counts;
  const Subscription watching = viewer.client.scene().on<UpdateFrame>([&](const Frame&) {
    for (auto [entity, updates] : viewer.world().query<ReceivedUpdates<Health>>()) counts.push_back(updates.size());
  });
  for (Seconds time{}; time < 1s; time += 40ms) viewer.seek(time);
  EXPECT_THAT(counts, ::testing::AllOf(::testing::SizeIs(::testing::Gt(5)), ::testing::Each(1)));
}

TEST_F(Controls, SeekingStopsAtEitherEnd) {
  Viewer viewer("count.mayfly");
  EXPECT_EQ(viewer.replay().first_tick(), 1U);
  EXPECT_EQ(viewer.replay().last_tick(), 200U);
  EXPECT_NEAR(viewer.replay().duration().count(), 4, 0.001);
  viewer.seek(std::uint64_t{9999});
  EXPECT_EQ(count_in(viewer.world()), 200);
  viewer.seek(std::uint64_t{0});
  EXPECT_EQ(count_in(viewer.world()), 1);
  viewer.seek(Seconds{-5});
  EXPECT_EQ(viewer.client.server_tick(), 0U);
  viewer.step(1);
  EXPECT_EQ(count_in(viewer.world()), 1);
  viewer.seek(Seconds{2});
  EXPECT_EQ(count_in(viewer.world()), 100);
}

TEST_F(Controls, TheEndDisconnectsUnlessItIsToPause) {
  Viewer viewer("count.mayfly");
  Tape<Disconnected> ends(viewer.client);
  viewer.replay().set_pause_at_end(true);
  viewer.run_for(5s);
  EXPECT_TRUE(viewer.replay().paused());
  EXPECT_EQ(count_in(viewer.world()), 200);
  viewer.replay().close();
  viewer.play_to_end();
  ASSERT_EQ(ends.seen.size(), 1U);
  EXPECT_EQ(ends.seen[0].reason, DisconnectReason::ReplayEnded);
  EXPECT_EQ(count_in(viewer.world()), 0);
  EXPECT_FALSE(viewer.client.scene().frame().replay);
}

TEST_F(Controls, ASeekIsOrdinaryNewsAndKeepsWhatStays) {
  {
    Rig rig(game::schema(), {.capture = {.file = "turnover.mayfly"}});
    World& world = rig.server().world();
    const Entity stays = world.spawn(Metadata{}, Health{.current = 1, .maximum = 9});
    const Entity goes = world.spawn(Metadata{});
    rig.tick(2);
    world.write<Health>(stays).current = 2;
    world.emit(stays, Damaged{5});
    world.destroy(goes);
    world.spawn(Metadata{});
    rig.tick(2);
  }
  Viewer viewer("turnover.mayfly");
  const std::vector<Diary::Page>& pages = viewer.keep_diary();
  viewer.seek(std::uint64_t{4});
  const Entity stays = viewer.world().entity_with({1});
  viewer.world().add(stays, std::string("sprite"));
  viewer.seek(std::uint64_t{2});
  EXPECT_EQ(pages.back().news, "EntityAdded 2:\nEntityRemoved 3:1\nHealth updates 1:2 1 -99 -99;\n");
  EXPECT_EQ(pages.back().dt, 0s);
  viewer.seek(std::uint64_t{4});
  EXPECT_EQ(pages.back().news, "EntityAdded 3:\nEntityRemoved 2:1\nHealth updates 1:4 2 -99 -99;\n");
  EXPECT_EQ(viewer.world().get<std::string>(stays), "sprite");
}

TEST_F(Controls, Rule32_AReplayedResponseHasNoContextAndTheIdThatItsRequestGets) {
  const auto ask_in_frame_9 = [](Client& client, RequestId& id) {
    return client.scene().on<UpdateFrame>([&](const UpdateFrame& frame) {
      if (frame.number == 9) id = client.world().request<Ping>({21}, {.context = 5});
    });
  };
  RequestId id{};
  {
    Rig rig(game::schema());
    const Subscription answering = answer_with_double<Ping>(rig.server());
    const Subscription asking = ask_in_frame_9(rig.add_client({.capture = {.file = "ann.mayfly"}}), id);
    rig.tick(20);
  }
  Viewer viewer("ann.mayfly");
  id = {};
  const Subscription asking = ask_in_frame_9(viewer.client, id);
  Tape<CommandResponses<Ping>> responses(viewer.client);
  viewer.play_to_end();
  ASSERT_EQ(responses.seen.size(), 1U);
  EXPECT_EQ(responses.seen[0].id, id);
  EXPECT_EQ(responses.seen[0].request.value, 21);
  EXPECT_EQ(responses.seen[0].response.value, 42);
  EXPECT_EQ(responses.seen[0].context.get<int>(), nullptr);
}

TEST_F(Controls, AClientGoesFromAServerToAReplayAndBack) {
  Rig rig(game::schema());
  rig.server().world().spawn(Health{-1});
  const Subscription answering = answer_with_double<Ping>(rig.server());
  Client& client = rig.join();
  Tape<Disconnected> ends(client);
  Rig::frame(client, [&](World&) {
    client.disconnect();
    ASSERT_TRUE(client.connect("replay://count.mayfly"));
  });
  rig.tick(20);
  EXPECT_GT(count_in(client.world()), 10);
  EXPECT_FALSE(client.capture().start("again.mayfly"));
  client.disconnect();
  ASSERT_TRUE(client.connect(rig.server().url()));
  rig.tick(10);
  Tape<CommandResponses<Ping>> responses(client);
  client.world().request<Ping>({});
  rig.tick(3);
  EXPECT_EQ(count_in(client.world()), -1);
  EXPECT_EQ(ends.seen.size(), 2U);
  EXPECT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::Success));
}

TEST_F(Controls, ALaterCompatibleSchemaPlaysItAndAnotherIsRefused) {
  Viewer later("count.mayfly", "", next_game::schema());
  later.seek(std::uint64_t{120});
  EXPECT_EQ(later.world().get<next_game::Vitality>(later.world().entity_with({1})).points, 120);

  const Viewer other("count.mayfly", "", other_game::schema());
  ASSERT_FALSE(other.started);
  EXPECT_EQ(other.started.error().code, ErrorCode::SchemaMismatch);
  EXPECT_THAT(other.started.error().message, HasSubstr("Health field 1"));
}

TEST_F(Controls, AClientsOwnWritesPlayUnderALaterSchema) {
  {
    Rig rig(game::schema());
    Client& client = rig.join({.capture = {.file = "ann.mayfly"}});
    World& world = rig.server().world();
    world.assign_authority<Health, Bag>(world.spawn(Health{}, Bag{}), rig.connection_of(client));
    rig.tick(2);
    rig.link(client).hold();
    client.world().write<Health>(client.world().entity_with({1})) = {.current = 7, .maximum = 8};
    client.world().write<Bag>(client.world().entity_with({1})).label = "mine";
    rig.tick(2);
    ASSERT_TRUE(client.capture().stop());
  }
  Viewer later("ann.mayfly", "", next_game::schema());
  later.replay().set_pause_at_end(true);
  later.run_for(1s);
  EXPECT_EQ(later.world().get<next_game::Vitality>(later.world().entity_with({1})).points, 7);
}

TEST_F(Controls, AnAbsentFileOrClientIsRefused) {
  EXPECT_EQ(Viewer("absent.mayfly").started.error().message, "cannot read absent.mayfly: No such file or directory");
  EXPECT_THAT(Viewer("count.mayfly", "zed").started.error().message, HasSubstr("has no client 'zed'"));
}

TEST_F(Controls, StepsCountFromASeekThatIsStillToBeMade) {
  Viewer viewer("count.mayfly");
  viewer.replay().seek(std::uint64_t{100});
  viewer.replay().step(2);
  viewer.step(-5);
  EXPECT_EQ(count_in(viewer.world()), 97);
}

TEST_F(Controls, RewindingAPlayerStopsWhereItJoined) {
  {
    Rig rig(game::schema(), {.capture = {.file = "late.mayfly"}});
    rig.tick(500);
    rig.join();
    rig.tick(20);
  }
  Viewer viewer("late.mayfly", "1");
  viewer.seek(viewer.replay().last_tick());
  viewer.replay().set_speed(-1);
  viewer.replay().resume();
  viewer.run_for(1s);
  EXPECT_TRUE(viewer.replay().paused());
}

}  // namespace
}  // namespace mayfly
