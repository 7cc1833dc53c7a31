// Rule 37: logging in and out loses nothing. Each test runs with a store and, where that makes sense, without one.
#include <mayfly/players.h>

#include "server/hosting/store_story.h"

namespace mayfly {
namespace {

struct Greeting {
  int login;
};

class Logins : public StoreStory, public ::testing::WithParamInterface<bool> {
 protected:
  void SetUp() override { restart(); }
  void TearDown() override { EXPECT_THAT(log.text(), ::testing::Not(HasSubstr("kept past its frame"))); }

  void restart(SecondLogin policy = SecondLogin::Replace) {
    rig.emplace(game::schema(),
                ServerOptions{.authenticate = grant_what_is_asked, .second_login = policy, .logger = log.logger()});
    if (GetParam()) ASSERT_TRUE(open_store(server(), {.file = store_location()}));
    server().scene().add_system<PlayerSystem>([this](World& own, Entity connection, const Identity& who) {
      if (who.has("spectator")) return Entity{};
      hero = own.spawn(Health{.current = 10}, Position{}, Persistent{who.name}, Greeting{++logins});
      own.add(hero, Bag{.label = "a gift for newcomers"});
      own.assign_authority<Position>(hero, connection);
      own.tie(own.spawn(game::Partner{own.id_of(hero)}), connection);
      server().set_interest(connection, {{.constraint = {.sphere = Sphere{10, {}, true}}}}, hero);
      if (also_at_login) also_at_login(connection);
      return hero;
    });
  }

  Client& log_in(const std::string& payload = "ann") { return rig->join({.join_payload = payload}); }
  void log_out(Client& client, int ticks) {
    rig->remove_client(client);
    rig->tick(ticks);
  }

  Entity hero;
  int logins = 0;
  std::function<void(Entity connection)> also_at_login;
};

TEST_P(Logins, Rule37_ACharacterComesBackWithItsIdAndValuesInTheTickOfTheLogin) {
  Client* ann = &log_in();
  const EntityId id = world().id_of(hero);
  const EntityId landmark = spawn(Position{.x = 105});
  world().remove<Bag>(hero);
  ann->world().write<Position>(ann->world().entity_with(id)).x = 100;

  // At once, before a commit, after one, and after a restart.
  for (const int pause : {0, 1, 200, -1}) {
    const int coins = world().write<Health>(hero).current += 5;
    log_out(*ann, std::abs(pause));
    if (pause < 0 && !GetParam()) return;
    if (pause < 0) restart();
    Tape<ComponentAdded<Bag>> gifts(server());
    ann = &log_in();

    ASSERT_EQ(world().id_of(hero), id) << pause;
    EXPECT_EQ(world().get<Avatar>(rig->connection_of(*ann)).player, hero);
    EXPECT_EQ(world().get<Greeting>(hero).login, logins);
    EXPECT_EQ(ann->world().get<Health>(ann->world().entity_with(id)).current, coins);
    EXPECT_TRUE(ann->world().has_authority<Position>(ann->world().entity_with(id)));
    EXPECT_EQ(ann->world().entity_with(landmark) != Entity{}, pause >= 0) << "its queries follow it";
    rig->tick();
    EXPECT_THAT(gifts.seen, IsEmpty());
    EXPECT_EQ(world().query<Health>().count(), 1U);
    for (const auto& [pet, partner] : world().query<game::Partner>()) EXPECT_EQ(partner.entity, id);
    EXPECT_THAT(rig->differences(*ann), IsEmpty());
  }
  settle();
  EXPECT_EQ(on_disk().size(), 1U);
}

TEST_P(Logins, Rule37_GameCodeSeesTheLogoutAndTheLastRequestsFirst) {
  const Subscription game = server().scene().on<UpdateFrame>([&](const UpdateFrame&) {
    for (const auto& [entity, requests] : world().query<CommandRequests<Heal>>()) {
      world().atomically([&, target = entity, &request = requests.front()] {
        world().write<Health>(target).current += request.payload.value;
        request.respond_durably({});
      });
    }
    for (const auto& [connection, end, avatar] : world().query<Disconnected, Avatar>())
      world().write<Position>(avatar.player).y += 1;
  });
  Client& ann = log_in();
  ann.world().request<Heal>(world().id_of(hero), {5});
  log_out(ann, 3);
  EXPECT_FALSE(world().alive(hero));

  log_in();
  log_in();
  EXPECT_EQ(world().get<Health>(hero).current, 15);
  EXPECT_EQ(world().get<Position>(hero).y, 2) << "a second login is a logout too";
}

TEST_P(Logins, Rule37_ACharacterWaitsForTheWorkerThatHasItsLastRequest) {
  Client& worker = log_in("w worker");
  Client& ann = log_in();
  const EntityId id = world().id_of(hero);
  world().assign_authority<Health>(hero, rig->connection_of(worker));
  rig->tick(4);
  rig->link(worker).set_latency(100ms);
  const Subscription work = worker.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    for (auto [entity, requests, health] : worker.world().query<CommandRequests<Heal>, Write<Health>>()) {
      worker.world().atomically([&own = health, &request = requests.front()] {
        own.current = 99;
        request.respond({});
      });
    }
  });
  ann.world().request<Heal>(id, {});
  log_out(ann, 1);
  const Entity leaving = hero;
  ASSERT_TRUE(world().alive(leaving));
  log_in();
  rig->tick(20);
  EXPECT_FALSE(world().alive(leaving));
  EXPECT_EQ(world().get<Health>(hero).current, 99) << "her next login waited too";
}

TEST_P(Logins, TheFunctionCanTellAReturningPlayerFromANewcomer) {
  restart(SecondLogin::Allow);
  Entity restored;
  also_at_login = [&](Entity) {
    restored = world().has<Restored>(hero) ? world().get<Restored>(hero).entity : Entity{};
  };
  Client& ann = log_in();
  EXPECT_FALSE(restored);
  log_out(ann, 2);
  log_in();
  const Entity present = hero;
  EXPECT_EQ(restored, present);
  log_in();
  EXPECT_EQ(restored, present);
  EXPECT_FALSE(world().alive(hero));
  EXPECT_EQ(world().get<Greeting>(present).login, logins);
  EXPECT_EQ(logins, test::is_on_postgres() && GetParam() ? 5 : 3) << "it runs again after fetching a key";
}

TEST_P(Logins, RulesAndControlsAreThoseOfThisLogin) {
  also_at_login = [&](Entity) { world().add(hero, Access{}), world().add(hero, Interest{{InterestQuery{}}}); };
  log_out(log_in(), 2);
  const Access secret{.read = {.any_of = {"identity:ann"}}};
  also_at_login = [&](Entity connection) {
    world().add(hero, secret);
    world().add(hero, Interest{});
    world().add<game::Exact>(hero);
    world().assign_authority<game::Exact>(hero, connection);
  };
  Client& ann = log_in();
  EXPECT_EQ(world().get<Access>(hero), secret);
  EXPECT_EQ(world().get<Interest>(hero), Interest{});
  EXPECT_EQ(world().authority_holder<game::Exact>(hero), rig->connection_of(ann));
}

TEST_P(Logins, Rule37_WhatPlayersShareStaysUntilTheLastHasLeft) {
  also_at_login = [&](Entity connection) { world().tie(world().spawn(Metadata{}, Persistent{"guild"}), connection); };
  Client& ann = log_in();
  Client& bob = log_in("bob");
  log_out(bob, 3);
  EXPECT_EQ(world().query<Metadata>().count(), 1U);
  log_out(ann, 3);
  EXPECT_EQ(world().query<Metadata>().count(), 0U);
}

TEST_P(Logins, ADeletedCharacterStaysDeleted) {
  Client& ann = log_in();
  const EntityId id = world().id_of(hero);
  world().write<Health>(hero).current = 1;
  rig->run_for(2s);
  world().destroy(hero);
  log_out(ann, 1);
  log_in();
  EXPECT_NE(world().id_of(hero), id);
  EXPECT_EQ(world().get<Health>(hero).current, 10);
}

TEST_P(Logins, TwoLoginsAtOnceShareOneCharacter) {
  restart(SecondLogin::Allow);
  Client& first = rig->add_client({.join_payload = "ann"});
  Client& second = rig->add_client({.join_payload = "ann"});
  rig->tick(8);
  const Entity shared = world().get<Avatar>(rig->connection_of(first)).player;
  EXPECT_EQ(world().get<Avatar>(rig->connection_of(second)).player, shared);
  EXPECT_EQ(world().query<Health>().count(), 1U);
  EXPECT_EQ(world().authority_holder<Position>(shared), rig->connection_of(second));
  EXPECT_THAT(rig->differences(first), IsEmpty());
}

TEST_P(Logins, Rule37_ATiedEntityWithNoKeyStaysInTheWorld) {
  Client& ann = log_in();
  const EntityId house = spawn(Health{3}, Persistent{});
  world().tie(world().entity_with(house), rig->connection_of(ann));
  log_out(ann, 3);
  EXPECT_EQ(read<Health>(house).current, 3);
  if (!GetParam()) return;
  restart();
  EXPECT_EQ(read<Health>(house).current, 3);
}

TEST_P(Logins, LoadEntityFindsWhatWasUnloadedAtALogout) {
  Client& ann = log_in();
  const EntityId id = world().id_of(hero);
  log_out(ann, 2);
  EXPECT_EQ(rig->ask<LoadEntity>(server(), {"ann"}).response, id);
  EXPECT_EQ(read<Health>(id).current, 10);
}

INSTANTIATE_TEST_SUITE_P(, Logins, ::testing::Bool(),
                         [](const auto& info) { return info.param ? "Store" : "NoStore"; });

class LoadingLogins : public StoreStory {
 protected:
  void SetUp() override {
    start();
    for (int index = 0; index < 50; ++index) world().spawn(Health{}, Position{.x = 1000.0 + index});
    settle();
  }

  /// The most far entities that a client sees at any time, and how many it has once it is synchronized.
  std::pair<std::size_t, std::size_t> log_in(const EntityTemplate& newcomer) {
    const Subscription loading = server().scene().on<UpdateFrame>([&](const UpdateFrame&) {
      for (const auto& [connection, joined] : world().query<Connected>())
        world().request<LoadEntity>({joined.identity.name, joined.identity.name, newcomer});
    });
    Client& ann = rig->add_client({.join_payload = "ann"});
    std::size_t most = 0;
    std::optional<std::size_t> when_synchronized;
    for (int tick = 0; tick < 20; ++tick) {
      settle(1);
      most = std::max(most, ann.world().query<Health>().count());
      if (ann.synchronized() && !when_synchronized) when_synchronized = ann.world().query<Health>().count();
    }
    return {most, when_synchronized.value()};
  }

  const Interest near{{{.constraint = {.sphere = Sphere{10, {}, true}}}}};
};

TEST_F(LoadingLogins, Rule35_APlayerIsNotShownTheWorldWhileItsQueriesAreBeingLoaded) {
  EXPECT_EQ(log_in(make_template(Position{}, near)).first, 0U);
}

TEST_F(LoadingLogins, Rule35_NorWithNoStore) {
  rig.emplace(game::schema());
  world().spawn(Health{}, Position{.x = 1000});
  EXPECT_EQ(log_in(make_template(Position{}, near)).first, 0U);
}

TEST_F(LoadingLogins, Rule35_NorIfTheyFailToLoad) {
  break_commits();
  EXPECT_EQ(log_in(make_template(Position{}, near)).first, 0U);
}

TEST_F(LoadingLogins, Rule35_AGameWithNoInterestHasTheWholeWorldWhenItIsSynchronized) {
  EXPECT_EQ(log_in(make_template(Position{})).second, 50U);
}

TEST_F(LoadingLogins, Rule37_AStoreThatCannotBeReadNeverMakesANewcomerOfAPlayer) {
  ASSERT_TRUE(world().unload(world().spawn(Bag{}, Persistent{"ann"})));
  settle();
  tamper("UPDATE components SET checksum = 1 WHERE component = 1002");
  server().scene().add_system<PlayerSystem>(
      [](World& own, Entity, const Identity& who) { return own.spawn(Bag{}, Persistent{who.name}); });
  Client& ann = rig->add_client({.join_payload = "ann"});
  Tape<Disconnected> ends(ann);
  Tape<EntityAdded> shown(ann);
  settle(8);
  EXPECT_EQ(ends.seen.at(0).message, "the server could not load your character");
  EXPECT_THAT(shown.seen, IsEmpty());
  EXPECT_TRUE(world().query<Bag>().empty());
  EXPECT_THAT(log.text(), HasSubstr("fails its checksum"));
}

TEST_F(LoadingLogins, WithNoStoreAGuestsCharacterIsNotKept) {
  rig.emplace(game::schema());
  std::string key;
  server().scene().add_system<PlayerSystem>(
      [&](World& own, Entity, const Identity& who) { return own.spawn(Persistent{key = who.name}); });
  rig->remove_client(rig->join());
  rig->tick(3);
  EXPECT_EQ(rig->ask<LoadEntity>(server(), {key}).status, CommandStatus::NotFound);
}

TEST_F(LoadingLogins, Rule37_AGuestNeverGetsAnEarlierGuestsName) {
  std::set<std::string> names;
  for (int run = 0; run < 3; ++run) {
    rig.emplace(game::schema());
    ASSERT_TRUE(open_store(server(), {.file = store_location()}));
    names.insert(world().get<Connection>(rig->connection_of(rig->join())).identity.name);
  }
  EXPECT_EQ(names.size(), 3U);
}

}  // namespace
}  // namespace mayfly
