#include <mayfly/fog.h>

#include <numbers>

#include "support/story.h"

namespace mayfly {
namespace {

class Parents : public Story {
 protected:
  static InterestQuery around_origin(double radius) { return {.constraint = {.sphere = Sphere{radius}}}; }
  static bool has(Client& client, EntityId id) { return bool(client.world().entity_with(id)); }
  Entity own(EntityId id) { return world.entity_with(id); }
  void expect_at(Peer& peer, EntityId id, const Position& where) {
    EXPECT_LT(length(read<Position>(peer, id) - where), 0.011);
  }
};

TEST_F(Parents, AChildsPositionAndRotationFollowInTheSameTick) {
  const EntityId ship = spawn(Position{}, Rotation{});
  const EntityId turret = spawn(Parent{ship, {.x = 2}, rotation_about({.y = 1}, std::numbers::pi / 2)});
  const EntityId barrel = spawn(Position{}, Rotation{}, Parent{turret, {.x = 1}});
  const EntityId drone = spawn(Position{.y = 9}, Parent{.entity = ship, .own_position = true});
  expect_at(ann, barrel, {2, 0, -1});

  write<Position>(server, ship).x = 10;
  write<Rotation>(server, ship).value = rotation_about({.y = 1}, std::numbers::pi);
  EXPECT_LT(length(world_pose(world, own(barrel))->position - Position{8, 0, 1}), 1e-5);
  rig.tick();
  expect_at(ann, barrel, {8, 0, 1});
  expect_at(ann, drone, {0, 9, 0});
  EXPECT_LT(length(read<Rotation>(ann, barrel).value * Vec3{.x = 1} - Vec3{.z = 1}), 1e-3);
  EXPECT_THAT(children_of(ann.world(), in(ann, ship)), ElementsAre(in(ann, turret), in(ann, drone)));

  world.add(own(drone), parent_in_place(world, own(drone), own(barrel)));
  world.remove<Parent>(own(barrel));
  write<Position>(server, ship).x = 50;
  rig.tick();
  expect_at(ann, barrel, {8, 0, 1});
  expect_at(ann, drone, {0, 9, 0});
  expect_all_in_step();
}

TEST_F(Parents, WhoeverWritesTheParentOrTheChild) {
  const EntityId ship = spawn(Position{});
  const EntityId crate = spawn(Position{}, Parent{ship, {.y = 1}});
  const EntityId sailor = spawn(Position{}, Parent{ship, {.y = 2}});
  give<Position>(ship, ann);
  give<Position>(sailor, bob);
  write<Position>(ann, ship).x = 5;
  rig.tick(5);
  expect_at(bob, crate, {5, 1, 0});
  expect_at(ann, sailor, {5, 2, 0});
}

TEST_F(Parents, ChildrenAreDestroyedWithTheirParentUnlessTheySayOtherwise) {
  const EntityId ship = spawn(Position{});
  const EntityId mast = spawn(Parent{ship});
  const EntityId sail = spawn(Parent{mast});
  const EntityId sailor = spawn(Parent{.entity = ship, .own_lifetime = true});
  const EntityId saved = spawn(Parent{ship});
  const EntityId adopted = spawn(Parent{});
  EXPECT_THROW(world.atomically([&] {
    world.destroy(own(ship));
    throw std::runtime_error("undone");
  }),
               std::runtime_error);
  EXPECT_TRUE(own(sail));

  write<Parent>(server, saved) = {};
  write<Parent>(server, adopted) = {ship};
  world.destroy(own(ship));
  EXPECT_FALSE(own(sail));
  const EntityId late = world.id_of(world.spawn(Parent{ship}));
  rig.tick();
  for (const EntityId gone : {ship, mast, sail, adopted, late}) EXPECT_FALSE(own(gone) || has(ann, gone)) << gone.value;
  for (const EntityId kept : {sailor, saved}) EXPECT_TRUE(has(ann, kept));
  EXPECT_FALSE(parent_of(world, own(sailor)));
}

TEST_F(Parents, ACycleAndTooGreatADepthAreRefused) {
  std::vector<EntityId> chain{spawn(Parent{})};
  while (chain.size() <= max_parent_depth) chain.push_back(spawn(Parent{chain.back()}));
  const EntityId other = spawn(Parent{});
  EXPECT_MISUSE(world.spawn(Parent{chain.back()}), "at most 16 ancestors");
  EXPECT_MISUSE(world.add(own(chain[0]), Parent{other}), "at most 16 ancestors");
  EXPECT_MISUSE(world.add(own(other), Parent{other}), "its own ancestor");
  EXPECT_THAT(world.spawn_from(make_template(Parent{chain.back()})).error().message, HasSubstr("at most 16"));

  write<Parent>(server, chain[14]).entity = chain[15];
  rig.tick();
  EXPECT_EQ(read<Parent>(server, chain[14]).entity, chain[13]);
  EXPECT_THAT(log.text(), HasSubstr("its own ancestor"));

  // Turning a link round within one frame is no cycle, in either order.
  write<Parent>(server, chain[15]).entity = chain[16];
  write<Parent>(server, chain[16]).entity = {};
  rig.tick();
  EXPECT_EQ(parent_of(world, own(chain[15])), own(chain[16]));

  const EntityId second = spawn(Parent{});
  give<Parent>(other, ann);
  give<Parent>(second, ann);
  write<Parent>(ann, other).entity = second;
  write<Parent>(ann, second).entity = other;
  rig.tick(4);
  EXPECT_EQ(read<Parent>(ann, other).entity, second);
  EXPECT_EQ(read<Parent>(ann, second).entity, EntityId{});
  expect_all_in_step();
}

TEST_F(Parents, AClientCannotFindAnEntityByAttachingToIt) {
  server.set_interest(rig.connection_of(ann), {around_origin(10)});
  const EntityId far = spawn(Position{.x = 100});
  Access unplaced;
  set_readers<Position>(unplaced, {.any_of = {"nobody"}});
  const EntityId probe = spawn(Position{}, Parent{});
  give<Parent>(probe, ann);
  for (const EntityId target : {far, spawn(Position{.x = 3}, Access{{.any_of = {"nobody"}}}),
                                spawn(Position{.x = 3}, unplaced), EntityId{999}}) {
    write<Parent>(ann, probe).entity = target;
    rig.tick(4);
    EXPECT_EQ(read<Parent>(ann, probe), Parent{});
    expect_at(ann, probe, {});
  }
}

TEST_F(Parents, AFamilyArrivesAndLeavesTogetherEvenUnderABudget) {
  server.set_interest(rig.connection_of(ann), {around_origin(10)});
  server.set_budget(rig.connection_of(ann), 5);
  const EntityId ship = spawn(Position{.x = 30});
  std::vector<EntityId> family{ship, spawn(Parent{ship})};
  for (const float x : {-25.0F, 25.0F}) family.push_back(spawn(Position{}, Parent{family.back(), {.x = x}}));
  const EntityId buoy = spawn(Position{}, Parent{.entity = ship, .offset = {.x = -30}, .own_interest = true});
  std::set<std::pair<bool, bool>> seen;
  for (int x = 30; x > -30; --x) {
    write<Position>(server, ship).x = x;
    rig.tick(10);
    for (const EntityId member : family) ASSERT_EQ(has(ann, member), std::abs(x) <= 10) << x;
    seen.emplace(has(ann, ship), has(ann, buoy));
  }
  EXPECT_TRUE(seen.contains({false, true}) && seen.contains({true, false}));
}

TEST_F(Parents, AChildIsHiddenWithItsParent) {
  const EntityId spy = spawn(Position{}, Access{{.any_of = {"identity:ann"}}});
  const EntityId gun = spawn(Health{}, Parent{spy});
  const EntityId smoke = spawn(Parent{.entity = spy, .own_access = true});
  EXPECT_TRUE(has(ann, gun) && has(bob, smoke));
  EXPECT_FALSE(has(bob, gun));
  EXPECT_EQ(rig.ask<Heal>(bob, gun, {}).status, CommandStatus::NotFound);

  give<Health>(gun, ann);
  write<Access>(server, spy).read = {.any_of = {"identity:bob"}};
  rig.tick();
  EXPECT_TRUE(has(bob, gun) && !has(ann, gun));
  EXPECT_TRUE(world.has_authority<Health>(own(gun)));

  Tape<ReceivedEvents<Damaged>> overheard(ann);
  world.emit(own(gun), Damaged{});
  world.destroy(own(spy));
  rig.tick(2);
  EXPECT_THAT(overheard.seen, IsEmpty());
}

TEST_F(Parents, ChildrenAtRestCostNoBytes) {
  for (int parent = 0; parent < 100; ++parent) {
    const EntityId id = world.id_of(world.spawn(Position{.x = 1.0 * parent}));
    for (int child = 0; child < 100; ++child) world.spawn(Position{}, Parent{id, {.y = float(child)}});
  }
  rig.tick(30);
  expect_all_in_step();
  const std::uint64_t before = ann.traffic().bytes_received;
  rig.tick(20);
  EXPECT_LT(ann.traffic().bytes_received - before, 20U) << "a heartbeat, at most";
}

TEST_F(Parents, FogHidesAnEntityAndItsChildrenFromOneClientFromTheFirstTick) {
  bool is_in_sight = false;
  server.scene().add_system<FogSystem<With<Health>>>(server, [&](const World& seen, Entity connection, Entity) {
    return is_in_sight || seen.get<Connection>(connection).identity.name != "bob";
  });
  Tape<EntityAdded> arrivals(bob);
  Tape<ReceivedEvents<Damaged>> overheard(bob);
  const EntityId sniper = spawn(Position{}, Health{});
  const EntityId rifle = spawn(Parent{sniper});
  const Entity flash = world.spawn(Health{});
  world.emit(flash, Damaged{});
  world.destroy(flash);
  world.emit(own(sniper), Damaged{});
  rig.tick(2);
  EXPECT_TRUE(has(ann, sniper) && has(ann, rifle));
  EXPECT_THAT(arrivals.seen, IsEmpty());
  EXPECT_THAT(overheard.seen, IsEmpty());
  server.set_callers<QueryEntities>({});
  EXPECT_EQ(rig.ask<QueryEntities>(bob, {}).response.count, 0U);

  for (const bool sight : {true, false}) {
    is_in_sight = sight;
    rig.tick();
    EXPECT_TRUE(has(bob, sniper) == sight && has(bob, rifle) == sight);
    expect_all_in_step();
  }
  give<Health>(sniper, bob);
  expect_all_in_step();
}

TEST_F(Parents, AParentAndItsChildCanChangePlacesInOneFrame) {
  const EntityId horse = spawn(Position{});
  const EntityId rider = spawn(Position{}, Parent{horse});
  write<Parent>(server, rider).entity = {};
  world.add(own(horse), Parent{rider, {.y = 1}});
  write<Position>(server, rider).x = 5;
  rig.tick();
  expect_at(ann, horse, {5, 1, 0});
  EXPECT_THAT(log.text(), ::testing::Not(HasSubstr("is ignored")));

  give<Parent>(horse, ann);
  give<Parent>(rider, ann);
  write<Parent>(ann, horse).entity = {};
  write<Parent>(ann, rider).entity = horse;
  rig.tick(4);
  EXPECT_EQ(parent_of(world, own(rider)), own(horse));
}

TEST_F(Parents, AGroupThatDestroysAParentAndThenItsChildLeavesNothing) {
  const EntityId ship = spawn(Position{});
  const Entity mast = own(spawn(Parent{ship}));
  world.atomically([&] {
    world.destroy(own(ship));
    world.destroy(mast);
  });
  rig.tick(3);
  EXPECT_FALSE(world.exists(mast));
  expect_all_in_step();
}

TEST_F(Parents, AChangeOfParentIsNotHeldBackByABudget) {
  const EntityId rider = spawn(Position{}, Parent{});
  server.set_budget(rig.connection_of(ann), 1);
  for (int other = 0; other < 50; ++other) world.spawn(Position{});
  const EntityId car = spawn(Position{.x = 900});
  ASSERT_FALSE(has(ann, car));
  write<Parent>(server, rider).entity = car;
  rig.tick();
  EXPECT_TRUE(has(ann, car));
  EXPECT_EQ(read<Parent>(ann, rider).entity, car);
}

TEST_F(Parents, APlayerWhoWritesAParentCannotChangeWhatIsInheritedOrSeeThroughFog) {
  bool is_in_sight = true;
  server.scene().add_system<FogSystem<With<Health>>>(server, [&](const World&, Entity, Entity) { return is_in_sight; });
  const EntityId enemy = spawn(Position{.x = 1}, Health{});
  const EntityId tracker = spawn(Position{}, Parent{.own_lifetime = true});
  give<Parent>(tracker, ann);
  write<Parent>(ann, tracker) = {enemy};
  rig.tick(4);
  EXPECT_EQ(read<Parent>(ann, tracker), Parent{.own_lifetime = true});

  write<Parent>(ann, tracker).entity = enemy;
  rig.tick(4);
  is_in_sight = false;
  rig.tick();
  write<Position>(server, enemy).x = 7;
  rig.tick(2);
  EXPECT_FALSE(has(ann, enemy));
  expect_at(ann, tracker, {.x = 1});
  expect_all_in_step();
  is_in_sight = true;
  rig.tick(3);
  expect_at(ann, tracker, {.x = 7});
}

TEST_F(Parents, AWorldCommandCannotAttachToWhatIsOutOfView) {
  server.set_callers<CreateEntity>({});
  server.set_interest(rig.connection_of(ann), {around_origin(10)});
  const auto create = [&](const Parent& link) { return rig.ask<CreateEntity>(ann, {.entity = make_template(link)}); };
  const EntityId near = spawn(Position{});
  EXPECT_THAT(create({spawn(Position{.x = 100})}).message, HasSubstr("no such parent"));
  EXPECT_THAT(create({.entity = near, .own_access = true}).message, HasSubstr("cannot set own_access"));
  EXPECT_TRUE(create({near}).ok());
}

TEST_F(Parents, FogSparesWhatAClientWritesAndAppliesToItsFirstQuery) {
  server.scene().add_system<FogSystem<With<Health>>>(server, [](const World&, Entity, Entity) { return false; });
  server.set_callers<QueryEntities>({});
  const EntityId hero = spawn(Health{});
  const EntityId sword = spawn(Parent{hero});
  give<Health>(hero, ann);
  EXPECT_TRUE(has(ann, sword));
  Tape<CommandResponses<QueryEntities>> answers(ann);
  frame(ann, [](World& own_world) { own_world.request<QueryEntities>({}); });
  world.spawn(Health{});
  rig.tick(3);
  ASSERT_EQ(answers.seen.size(), 1U);
  EXPECT_EQ(answers.seen[0].response.count, 2U);
}

TEST_F(Parents, OnlyAWorkerThatMaySeeTheParentIsGivenItsChildren) {
  Client& red = rig.join({.join_payload = "first worker red"});
  rig.join({.join_payload = "second worker"});
  const EntityId ship = spawn(Access{{.any_of = {"red"}}});
  Access access;
  set_writers<Health>(access, {.any_of = {"worker"}});
  for (int count = 0; count < 10; ++count) spawn(Health{}, access, Parent{ship});
  rig.tick(10);
  EXPECT_EQ(red.world().query<Authoritative<Health>>().count(), 10U);
}

}  // namespace
}  // namespace mayfly
