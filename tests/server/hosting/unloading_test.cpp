#include "server/hosting/store_story.h"

namespace mayfly {
namespace {

class Unloading : public StoreStory {
 protected:
  void SetUp() override { start(); }

  template <class C>
  CommandResponse<C> call(Peer& peer, typename C::Request request) {
    Tape<CommandResponses<C>> responses(peer);
    peer.world().request<C>(std::move(request));
    settle(6);
    return responses.seen.at(0);
  }

  static std::vector<RemovalReason> reasons(const Tape<EntityRemoved>& removals) {
    std::vector<RemovalReason> seen;
    for (const EntityRemoved& removal : removals.seen) seen.push_back(removal.reason);
    return seen;
  }
};

TEST_F(Unloading, ACharacterOutlivesALogoutAndARestartWithItsId) {
  Client& ann = rig->join({.join_payload = "ann"});
  const EntityId id = spawn(Health{.current = 3}, Persistent{"ann"});
  world().tie(world().entity_with(id), rig->connection_of(ann));
  world().assign_authority<Health>(world().entity_with(id), rig->connection_of(ann));
  settle();
  EXPECT_FALSE(on_disk().at(id.value).is_loaded()) << "a crash ends the connection too";
  Rig::frame(ann, [&](World& own) { own.write<Health>(own.entity_with(id)).current = 4; });
  rig->remove_client(ann);
  settle();
  EXPECT_FALSE(world().entity_with(id));

  start();
  EXPECT_FALSE(world().entity_with(id));
  Client& again = rig->join({.join_payload = "ann"});
  EXPECT_EQ(call<LoadEntity>(server(), {"ann", "ann"}).response, id);
  EXPECT_EQ(again.world().get<Health>(again.world().entity_with(id)).current, 4);
  rig->remove_client(again);
  settle();
  EXPECT_FALSE(world().entity_with(id));
}

TEST_F(Unloading, Rule37_WhatIsTiedAndHasNoKeyIsKeptInTheWorld) {
  Client& ann = rig->join({.join_payload = "ann"});
  const EntityId id = spawn(Persistent{});
  world().tie(world().entity_with(id), rig->connection_of(ann));
  settle();
  EXPECT_TRUE(on_disk().at(id.value).is_loaded());
}

TEST_F(Unloading, EveryPeerAndAReplayAreToldTheReason) {
  ASSERT_TRUE(server().capture().start("server.mayfly"));
  Client& all = rig->join({.join_payload = "all"});
  Client& some = rig->join({.join_payload = "some"});
  server().set_interest(rig->connection_of(some), {{.constraint = {.components = component_ids<Health>()}}});
  const EntityId deleted = spawn(Health{}, Persistent{"a"});
  const EntityId unloaded = spawn(Health{}, Persistent{"b"});
  settle();
  const auto both = ElementsAre(RemovalReason::Deleted, RemovalReason::Unloaded);
  Tape<EntityRemoved> own(server());
  Tape<EntityRemoved> shared(all);
  Tape<EntityRemoved> viewed(some);
  world().destroy(world().entity_with(deleted));
  ASSERT_TRUE(world().unload(world().entity_with(unloaded)));
  settle();
  for (const auto* tape : {&own, &shared, &viewed}) EXPECT_THAT(reasons(*tape), both);

  ASSERT_TRUE(server().capture().stop());
  ClientOptions options{.url = "replay://server.mayfly"};
  options.replay_as = "some";
  Tape<EntityRemoved> replayed(rig->add_client(options));
  rig->tick(30);
  EXPECT_THAT(reasons(replayed), both);
}

TEST_F(Unloading, AWorkerUnloadsAndLoadsAndAPlayerMayNot) {
  const EntityId id = spawn(Health{.current = 2}, Persistent{"chest"});
  const EntityId keyless = spawn(Persistent{});
  Client& worker = rig->join({.join_payload = "w worker"});
  Client& player = rig->join({.join_payload = "p"});
  EXPECT_EQ(call<UnloadEntity>(player, id).status, CommandStatus::PermissionDenied);
  EXPECT_THAT(call<UnloadEntity>(worker, keyless).message, HasSubstr("no mayfly.Persistent with a key"));
  EXPECT_EQ(call<LoadEntity>(worker, {"chest"}).response, id) << "it is loaded already";
  EXPECT_TRUE(call<UnloadEntity>(worker, id).ok());
  EXPECT_EQ(call<LoadEntity>(player, {"chest"}).status, CommandStatus::PermissionDenied);
  EXPECT_EQ(call<LoadEntity>(worker, {"other"}).status, CommandStatus::NotFound);
  EXPECT_EQ(call<LoadEntity>(worker, {"chest", "nobody"}).status, CommandStatus::ApplicationError);
  EXPECT_FALSE(world().entity_with(id));
  EXPECT_EQ(call<LoadEntity>(worker, {"chest"}).response, id);
  EXPECT_THAT(rig->differences(player), IsEmpty());
  EXPECT_TRUE(on_disk().at(id.value).is_loaded());
}

TEST_F(Unloading, ALookUpThatIsOvertakenNeverBringsBackAnOldValue) {
  for (const bool takes_a_tick : {false, true}) {
    const std::string key = takes_a_tick ? "later" : "at once";
    const EntityId id = spawn(Health{.current = 1}, Persistent{key});
    Tape<CommandResponses<LoadEntity>> responses(server());
    {
      ASSERT_TRUE(store().flush());
      const auto held = hold_commits();
      world().request<LoadEntity>({key});
      rig->tick();
      write<Health>(id).current = 2;
      ASSERT_TRUE(world().unload(world().entity_with(id)));
      if (takes_a_tick) rig->tick();
    }
    ASSERT_TRUE(store().flush());
    settle();
    EXPECT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::Success));
    EXPECT_EQ(read<Health>(id).current, 2) << key;
  }
}

TEST_F(Unloading, AFailingStoreIsNeverTakenForAMissingKey) {
  const EntityId id = spawn(Health{}, Persistent{"ann"});
  settle();
  break_commits();
  ASSERT_TRUE(world().unload(world().entity_with(id)));
  EXPECT_EQ(call<LoadEntity>(server(), {"ann"}).status, CommandStatus::InternalError);
  EXPECT_EQ(call<LoadEntity>(server(), {"ann"}).status, CommandStatus::InternalError);
  mend_commits();
  EXPECT_EQ(call<LoadEntity>(server(), {"ann"}).response, id);
}

TEST_F(Unloading, OfTwoWithOneKeyTheOlderIsFoundAndNeitherIsLost) {
  const EntityId older = spawn(Persistent{"ann"});
  ASSERT_TRUE(world().unload(world().entity_with(older)));
  spawn(Persistent{"ann"});
  EXPECT_EQ(call<LoadEntity>(server(), {"ann"}).response, older);
  EXPECT_EQ(on_disk().size(), 2U);
}

TEST_F(Unloading, OfManyWhoMissAKeyAtOnceOnlyOneIsToldToMakeIt) {
  Tape<CommandResponses<LoadEntity>> responses(server());
  const Subscription making = server().scene().on<UpdateFrame>([&](const UpdateFrame&) {
    for (const auto& load : items<CommandResponses<LoadEntity>>(world(), world().connection())) {
      if (load.status == CommandStatus::NotFound) world().spawn(Persistent{load.request.key});
    }
  });
  for (int count = 0; count < 3; ++count) world().request<LoadEntity>({"guild"});
  settle(6);
  EXPECT_THAT(statuses(responses.seen),
              ElementsAre(CommandStatus::NotFound, CommandStatus::Success, CommandStatus::Success));
  EXPECT_EQ(on_disk().size(), 1U);
}

TEST_F(Unloading, WorkersThatAskForAMissingEntityToBeMadeGetTheSameOneWithOrWithoutAStore) {
  for (const bool has_store : {true, false}) {
    if (!has_store) rig.emplace(game::schema(), ServerOptions{.authenticate = grant_what_is_asked});
    Client& worker = rig->join({.join_payload = "w worker"});
    Tape<CommandResponses<LoadEntity>> responses(worker);
    for (int count = 1; count <= 3; ++count)
      worker.world().request<LoadEntity>({.key = "guild", .otherwise = make_template(Health{count})});
    has_store ? settle(8) : rig->tick(8);
    ASSERT_EQ(responses.seen.size(), 3U);
    for (const auto& response : responses.seen) EXPECT_EQ(response.response, EntityId{1});
    EXPECT_EQ(read<Health>({1}).current, 1);
    EXPECT_EQ(read<Persistent>({1}).key, "guild");
  }
}

TEST_F(Unloading, LoadingGivesNoRightToCreate) {
  server().set_callers<LoadEntity>({});
  Client& player = rig->join();
  EXPECT_EQ(call<LoadEntity>(player, {.key = "mine", .otherwise = make_template(Health{})}).status,
            CommandStatus::PermissionDenied);
}

TEST_F(Unloading, ItIsRefusedWithNoStore) {
  rig.emplace(game::schema());
  const Entity entity = world().spawn(Persistent{"ann"});
  EXPECT_THAT(world().unload(entity).error().message, HasSubstr("no store"));
  EXPECT_TRUE(world().alive(entity));
}

}  // namespace
}  // namespace mayfly
