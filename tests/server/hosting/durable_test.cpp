#include "server/hosting/store_story.h"
#include "world/frame_hooks.h"

namespace mayfly {
namespace {

class Durable : public StoreStory {
 protected:
  void SetUp() override {
    start(game::schema(), {.commit_period = 1h});
    id = spawn(Health{}, Persistent{});
    buyer = &rig->join({.join_payload = "ann"});
    responses.emplace(*buyer);
    settle();
  }

  Subscription sell_on(Peer& peer) {
    return peer.scene().on<UpdateFrame>([this, &peer](const UpdateFrame&) {
      for (auto [entity, requests, health] : peer.world().query<CommandRequests<Heal>, Write<Health>>()) {
        for (const auto& request : requests) {
          request.respond_durably({health.current += request.payload.value});
          request.fail("a second answer");
          ++sold;
        }
      }
    });
  }

  void buy(int amount, Duration timeout = 5s) {
    buyer->world().request<Heal>(id, {amount}, {.timeout = timeout});
    const int before = sold;
    ASSERT_TRUE(rig->run_until([&] { return sold > before; }));
  }

  int stored() { return find_in<Health>(on_disk().at(id.value).values)->current; }

  EntityId id;
  Client* buyer = nullptr;
  std::optional<Tape<CommandResponses<Heal>>> responses;
  int sold = 0;
};

TEST_F(Durable, TheResponseWaitsForTheDiskAndTheGameDoesNot) {
  const Subscription selling = sell_on(server());
  {
    const auto held = hold_commits();
    buy(7);
    rig->tick(20);
    EXPECT_THAT(responses->seen, IsEmpty());
    EXPECT_EQ(buyer->world().get<Health>(buyer->world().entity_with(id)).current, 7);
    EXPECT_EQ(stored(), 0);
  }
  settle();
  ASSERT_THAT(statuses(responses->seen), ElementsAre(CommandStatus::Success));
  EXPECT_EQ(responses->seen[0].response.value, 7);
  EXPECT_EQ(stored(), 7);
}

TEST_F(Durable, AWorkersAnswerStandsThoughTheWorkerAndTheTargetHaveGone) {
  Client& worker = rig->join({.join_payload = "shop worker"});
  world().assign_authority<Health>(world().entity_with(id), rig->connection_of(worker));
  world().write<Persistent>(world().entity_with(id)).key = "shop";
  settle();
  {
    const Subscription selling = sell_on(worker);
    const auto held = hold_commits();
    buy(3);
    rig->tick(2);
    worker.disconnect();
    ASSERT_TRUE(world().unload(world().entity_with(id)));
    rig->tick(5);
    EXPECT_THAT(responses->seen, IsEmpty());
  }
  settle();
  EXPECT_THAT(statuses(responses->seen), ElementsAre(CommandStatus::Success));
  EXPECT_EQ(stored(), 3);
}

TEST_F(Durable, AFailedCommitAnswersInternalErrorAndTheChangeIsSavedLater) {
  const Subscription selling = sell_on(server());
  break_commits();
  buy(1);
  settle();
  buy(2);
  settle();
  EXPECT_THAT(statuses(responses->seen), ElementsAre(CommandStatus::InternalError, CommandStatus::InternalError));
  EXPECT_THAT(store().flush().error().message, ::testing::ContainsRegex("cannot use the store .*no room"));
  EXPECT_EQ(stored(), 0);

  mend_commits();
  buy(4);
  while (responses->seen.size() < 3)
    Rig::frame(server()), detail::LoopAccess::force_frame(buyer->scene().loop()), buyer->step();
  EXPECT_TRUE(responses->seen[2].ok());
  EXPECT_EQ(stored(), 7) << "a retry of the earlier batch must not count for it";
}

TEST_F(Durable, ASlowDiskGivesOneTimeout) {
  const Subscription selling = sell_on(server());
  {
    const auto held = hold_commits();
    buy(1, 200ms);
    rig->tick(20);
  }
  settle();
  EXPECT_THAT(statuses(responses->seen), ElementsAre(CommandStatus::Timeout));
}

TEST_F(Durable, ClosingWaitsForItBeforeSayingGoodbye) {
  const Subscription selling = sell_on(server());
  buy(5);
  server().close();
  rig->tick(2);
  EXPECT_THAT(statuses(responses->seen), ElementsAre(CommandStatus::Success));
  EXPECT_EQ(stored(), 5);
}

TEST_F(Durable, WithNoStoreNothingIsPromised) {
  responses.reset();
  rig.emplace(game::schema(), ServerOptions{.logger = log.logger()});
  id = spawn(Health{});
  responses.emplace(*(buyer = &rig->join()));
  const Subscription selling = sell_on(server());
  buy(1);
  rig->tick(2);
  ASSERT_THAT(statuses(responses->seen), ElementsAre(CommandStatus::InternalError));
  EXPECT_THAT(responses->seen[0].message, HasSubstr("no store"));
  EXPECT_THAT(log.text(), HasSubstr("give it --store"));
}

TEST_F(Durable, InAGamesRigTheDiskTakesNoTime) {
  responses.reset();
  for (const bool is_in_memory : {false, true}) {
    rig.emplace(game::schema());
    is_in_memory ? void(open_store_in_memory(server())) : void(open_store(server(), {.file = "other.db"}).value());
    id = spawn(Health{}, Persistent{"shop"});
    Client& client = rig->join();
    const Subscription selling = sell_on(server());
    for (int sale = 1; sale <= 20; ++sale) {
      const TimePoint asked = rig->now();
      EXPECT_EQ(rig->ask<Heal>(client, id, {1}).response.value, sale);
      EXPECT_LE(rig->now() - asked, 100ms);
    }
    ASSERT_TRUE(world().unload(world().entity_with(id)));
    EXPECT_EQ(rig->ask<LoadEntity>(server(), {.key = "shop"}).response, id);
    EXPECT_EQ(read<Health>(id).current, 20);
  }
}

}  // namespace
}  // namespace mayfly
