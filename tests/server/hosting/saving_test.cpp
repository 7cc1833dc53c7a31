#include "server/hosting/store_story.h"
#include "store/server_store.h"
#include "support/random_play.h"

namespace mayfly {
namespace {

using Saving = StoreStory;

TEST_F(Saving, PersistentEntitiesComeBackWithTheirIdsAndNoOthersDo) {
  start();
  EXPECT_TRUE(store().is_new());
  const Bag bag{.label = "zoë", .slots = {1, 2}, .items = {{"rope", 2}}, .lock = 0, .owner = Bag::GuildCase{4}};
  const EntityId kept = spawn(bag, Position{.x = 1.234}, Persistent{});
  const EntityId passing = spawn(Health{});
  write<Bag>(kept).open = true;

  start();
  EXPECT_FALSE(store().is_new());
  EXPECT_EQ(read<Bag>(kept).items, bag.items);
  EXPECT_TRUE(read<Bag>(kept).open) << "what was written after the last tick";
  EXPECT_EQ(read<Position>(kept).x, 1.23);
  EXPECT_FALSE(world().entity_with(passing));
  EXPECT_EQ(spawn().value, passing.value + 1);
}

TEST_F(Saving, SystemsHearOfWhatIsLoadedAndAChangeInTheFirstTickIsSaved) {
  start();
  const EntityId id = spawn(Health{.current = 1}, Persistent{});
  start();
  Rig::frame(server(), [&](World& world) {
    EXPECT_TRUE(world.has<ComponentAdded<Health>>(world.entity_with(id)));
    write<Health>(id).current = 2;
  });
  start();
  EXPECT_EQ(read<Health>(id).current, 2);
}

TEST_F(Saving, OnlyWhatHasChangedIsWritten) {
  SKIP_ON_POSTGRES();
  start();
  const EntityId id = spawn(Health{}, Bag{}, Persistent{});
  spawn(Health{}, Persistent{});
  rig.reset();
  tamper(
      "CREATE TABLE writes (entity, component); CREATE TRIGGER noting BEFORE INSERT ON components "
      "BEGIN INSERT INTO writes VALUES (new.entity, new.component); END");
  start(game::schema(), {.commit_period = 1h});
  rig->tick();
  write<Health>(id).current = -1;
  settle();
  for (int tick = 0; tick < 50; ++tick) {
    write<Health>(id).current = tick;
    rig->tick();
  }
  rig.reset();
  detail::SqliteDatabase database("world.db", /*may_create=*/false);
  EXPECT_EQ(database.number("SELECT count(*) FROM writes"), 2U);
  EXPECT_EQ(database.number("SELECT count(*) FROM writes WHERE entity = 1 AND component = 1001"), 2U);
}

TEST_F(Saving, ACommitComesOnceInAPeriodEvenIfTheLoopIsPaused) {
  rig.emplace(game::schema());
  auto& own = static_cast<detail::ServerStore&>(*open_store(server(), {.file = store_location()}).value());
  const EntityId id = spawn(Health{}, Persistent{});
  write<Health>(id).current = 1;
  rig->tick();
  ASSERT_TRUE(rig->run_until([&] { return own.figures().lag == Duration::zero() && own.is_idle(); }));
  const std::uint64_t commits = own.figures().commits;

  write<Health>(id).current = 2;
  rig->run_for(900ms);
  EXPECT_EQ(find_in<Health>(on_disk().at(id.value).values)->current, 1);
  EXPECT_NEAR(Seconds(own.figures().lag).count(), 0.9, 0.05);
  server().scene().loop().pause();
  while (own.figures().commits == commits) rig->tick();
  EXPECT_EQ(find_in<Health>(on_disk().at(id.value).values)->current, 2);
  EXPECT_EQ(own.figures().lag, Duration::zero());
}

TEST_F(Saving, WhatASystemWritesAsItIsTornDownIsSaved) {
  struct Farewell final : System {
    void teardown(World& world) override { world.spawn(Health{.current = 9}, Persistent{}); }
  };
  start();
  server().scene().add_system<Farewell>();
  rig->tick();
  server().close();
  start();
  EXPECT_EQ(read<Health>({1}).current, 9);
}

TEST_F(Saving, AnIdIsCoveredOnDiskBeforeAClientCanHearOfIt) {
  SKIP_ON_POSTGRES();
  const auto covered = [] { return detail::StoreFile("world.db", detail::StoreFile::Role::Reader).summary().last_id; };
  start(game::schema(), {.commit_period = 1h});
  const EntityId first = spawn();
  EXPECT_GT(covered(), first.value + 1'000'000);
  ASSERT_TRUE(world().spawn_from({}, {5'000'000'000}));
  rig->tick();
  EXPECT_GE(covered(), 5'000'000'000U);

  Client& client = rig->join();
  Tape<Disconnected> ends(client);
  Tape<EntityAdded> arrivals(client);
  break_commits();
  ASSERT_TRUE(world().spawn_from({}, {9'000'000'000}));
  rig->tick(2);
  EXPECT_THAT(arrivals.seen, IsEmpty());
  EXPECT_EQ(ends.seen.at(0).message, "the server's store has failed");
  EXPECT_FALSE(server().admitting());
}

TEST_F(Saving, AFrameThatThrowsIsCommittedOnlyIfTheGameGoesOn) {
  for (const bool goes_on : {false, true}) {
    start(game::schema(), {.commit_period = {}});
    const EntityId id = spawn(Health{}, Persistent{});
    write<Health>(id).maximum = 1;
    rig->tick();
    EntityId made;
    {
      const Subscription failing = server().scene().on<UpdateFrame>([&](const UpdateFrame&) {
        write<Health>(id).current = 1;
        made = world().id_of(world().spawn(Persistent{}));
        throw std::runtime_error("half done");
      });
      EXPECT_THROW(rig->tick(), std::runtime_error);
    }
    if (goes_on) rig->tick();
    start();
    EXPECT_TRUE(read<Health>(id) == (Health{.current = goes_on ? 1 : 0, .maximum = 1}));
    EXPECT_EQ(bool(world().entity_with(made)), goes_on);
    EXPECT_GT(spawn().value, made.value);
  }
}

TEST_F(Saving, ASetUpThatThrowsLeavesTheStoreNew) {
  const auto fail = [] {
    Rig failing(game::schema(), {.logger = Log::silent()});
    ASSERT_TRUE(open_store(failing.server(), {.file = store_location()}));
    failing.server().world().spawn(Persistent{});
    throw std::runtime_error("half done");
  };
  EXPECT_THROW(fail(), std::runtime_error);
  start();
  EXPECT_TRUE(store().is_new());
  EXPECT_THAT(on_disk(), IsEmpty());
}

TEST_F(Saving, EachCommitIsSynced) {
  SKIP_ON_POSTGRES();
  // Killing a process cannot show this, since the kernel keeps what it wrote.
  constexpr std::uint64_t full = 2;
  EXPECT_EQ(detail::StoreFile("world.db", detail::StoreFile::Role::Writer).database().number("PRAGMA synchronous"),
            full);
}

TEST_F(Saving, WhatComesAndGoesBetweenCommitsDoesNotPileUp) {
  SKIP_ON_POSTGRES();
  start(game::schema(), {.commit_period = 1h});
  const EntityId kept = spawn(Health{}, Bag{}, Persistent{});
  const EntityId deleted = spawn(Health{}, Persistent{});
  rig.reset();
  tamper(
      "CREATE TABLE writes (id); CREATE TRIGGER noting BEFORE INSERT ON entities BEGIN INSERT INTO writes VALUES "
      "(new.id); END");
  start(game::schema(), {.commit_period = 1h});
  const EntityId unloaded = spawn(Persistent{"ann"});
  settle();
  world().destroy(world().entity_with(deleted));
  world().remove<Bag>(world().entity_with(kept));
  world().add(world().entity_with(unloaded), Health{5});
  ASSERT_TRUE(world().unload(world().entity_with(unloaded)));
  for (int tick = 1; tick <= 205; ++tick) {
    for (const auto& [entity, metadata] : world().query<Metadata>()) world().destroy(entity);
    for (int count = 0; count < 200; ++count) world().spawn(Metadata{}, Persistent{});
    write<Health>(kept).current = tick;
    rig->tick();
  }
  ASSERT_TRUE(store().flush());
  const Contents stored = on_disk();
  EXPECT_EQ(stored.size(), 202U);
  EXPECT_EQ(stored.at(kept.value).values, make_template(Health{205}, Persistent{}));
  EXPECT_EQ(stored.at(unloaded.value).values, make_template(Health{5}, Persistent{"ann"}));
  EXPECT_FALSE(stored.at(unloaded.value).is_loaded());
  EXPECT_LT(detail::SqliteDatabase("world.db", /*may_create=*/false).number("SELECT count(*) FROM writes"), 10'500U)
      << "of 41,000";
}

TEST(StoreBatch, CompactingChangesNothingOfWhatItDoes) {
  using Action = detail::Batch::Action;
  const detail::SchemaModel& model = *detail::SchemaAccess::model(game::schema());
  const std::uint32_t table = model.find_component(component_id<Position>)->index;
  // By entity: how it is listed, its value, and whether that still has its first unknown fields.
  using State = std::map<std::uint64_t, std::tuple<Action, std::int64_t, bool>>;
  const auto apply = [](State state, const detail::Batch& batch) {
    for (const detail::Batch::Step& step : batch.steps) {
      auto& [listing, value, has_unknown] = state[step.entity];
      if (step.action <= Action::KeepWithParent) listing = step.action;
      if (step.action == Action::PutValue) value = batch.columns.at(step.first_column);
      if (step.action == Action::EraseValue) value = has_unknown = false;
      if (step.action == Action::EraseEntity) state.erase(step.entity);
    }
    return state;
  };
  const State before{{1, {Action::KeepLoaded, 1, true}}, {2, {Action::KeepUnloaded, 2, true}}};
  for (const std::uint32_t seed : seeds(100)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    detail::Batch whole;
    detail::Batch compact;
    for (int step = 0; step < 40; ++step) {
      const std::uint64_t entity = 1 + dice.below(4);
      const bool is_new = !apply(before, whole).contains(entity);
      const auto action = static_cast<Action>(dice.below(is_new ? 3 : 6));
      const std::array<std::int64_t, 3> columns{step + 10};
      for (detail::Batch* batch : {&whole, &compact}) {
        batch->add(action, entity, table, {columns, {}});
        batch->steps.back().is_new = is_new;
      }
      if (dice.one_in(6)) compact = compact.compacted(model);
      ASSERT_EQ(apply(before, compact), apply(before, whole));
    }
    EXPECT_LE(compact.compacted(model).steps.size(), 14U);
  }
}

TEST_F(Saving, ItIsOpenedBeforeTheServerHasAnything) {
  start();
  EXPECT_MISUSE(std::ignore = open_store(server(), {.file = "other.db"}), "once");
  rig.emplace(game::schema());
  world().spawn();
  EXPECT_MISUSE(std::ignore = open_store(server(), {.file = "other.db"}), "before it has had an entity");
}

/// Plays at random, and works out from the typed world what the store should hold.
class RandomSaving : public StoreStory {
 protected:
  template <class T>
  void note(Entity entity, EntityTemplate& values) {
    const T* value = world().find<T>(entity);
    if (value == nullptr) return;
    T rounded = *value;
    if constexpr (std::is_same_v<T, Health>) rounded.shield = 0;
    values.components[component_id<T>] = encode(rounded).value();
  }

  void note(Entity entity, bool is_loaded) {
    detail::StoredEntity& stored = expected[world().id_of(entity).value] = {
        0, is_loaded ? detail::Residence::Loaded : detail::Residence::Unloaded};
    note<Persistent>(entity, stored.values);
    note<Metadata>(entity, stored.values);
    note<Health>(entity, stored.values);
    note<Bag>(entity, stored.values);
  }

  void act(Dice& dice) {
    std::erase_if(expected, [&](const auto& entry) {
      return bool(world().entity_with({entry.first})) && !unloading.contains(entry.first);
    });
    for (const auto& [entity, removed] : world().query<EntityRemoved>()) unloading.erase(world().id_of(entity).value);
    if (dice.one_in(2)) world().spawn(Metadata{}, Health{}, Bag{}, Persistent{});
    if (dice.one_in(2)) world().request<LoadEntity>({.key = std::to_string(dice.below(8))});
    for (const auto& [entity, metadata] : world().query<Metadata>()) {
      meddle_with<Health>(world(), entity, world().connection(), dice);
      meddle_with<Bag>(world(), entity, world().connection(), dice);
      meddle_with<Persistent>(world(), entity, world().connection(), dice);
      if (world().has<Health>(entity) && dice.one_in(2)) world().write<Health>(entity).current = dice.below(3);
      if (world().has<Bag>(entity) && dice.one_in(3))
        world().write<Bag>(entity).items[std::to_string(dice.below(3))] = dice.below(3);
      if (world().has<Persistent>(entity) && dice.one_in(8))
        world().write<Persistent>(entity).key = std::to_string(dice.below(8));
      if (dice.one_in(40)) {
        world().destroy(entity);
      } else if (dice.one_in(20) && world().unload(entity)) {
        unloading.insert(world().id_of(entity).value);
        note(entity, /*is_loaded=*/false);
      }
    }
    for (const auto& [entity, persistent] : world().query<Persistent>()) note(entity, /*is_loaded=*/true);
  }

  void expect_stored() {
    const Contents stored = on_disk();
    ASSERT_EQ(stored.size(), expected.size());
    for (const auto& [id, entity] : expected) {
      ASSERT_EQ(stored.at(id).is_loaded(), entity.is_loaded()) << id;
      ASSERT_EQ(stored.at(id).values.components, entity.values.components) << id;
    }
  }

  Contents expected;
  std::set<std::uint64_t> unloading;
};

TEST_F(RandomSaving, TheStoreFollowsTheWorldThroughFailuresAndRestarts) {
  for (const std::uint32_t seed : seeds(6)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    rig.reset();
    test::erase_store();
    expected.clear();
    for (int round = 0; round < 30; ++round) {
      if (!rig || dice.one_in(6)) {
        start();
        unloading.clear();
        spawn();
      }
      const bool fails = dice.one_in(4);
      if (fails) break_commits();
      for (int tick = dice.below(12); tick >= 0; --tick) {
        Rig::frame(server(), [&](World&) { act(dice); });
        if (dice.one_in(3)) std::ignore = store().flush();
      }
      if (fails) mend_commits();
      ASSERT_TRUE(store().flush());
      ASSERT_NO_FATAL_FAILURE(expect_stored());
      // The server's last tick may finish a load.
      for (int tick = 0; tick < 3; ++tick) {
        Rig::frame(server(), [&](World& world) {
          for (const auto& [entity, persistent] : world.query<Persistent>()) {
            unloading.erase(world.id_of(entity).value);
            ASSERT_EQ(expected.at(world.id_of(entity).value).values.components.contains(component_id<Bag>),
                      world.has<Bag>(entity));
            note(entity, /*is_loaded=*/true);
          }
          for (const auto& [entity, removed] : world.query<EntityRemoved>()) {
            if (removed.reason == RemovalReason::Unloaded) unloading.erase(world.id_of(entity).value);
          }
        });
        ASSERT_TRUE(store().flush());
      }
    }
  }
}

}  // namespace
}  // namespace mayfly
