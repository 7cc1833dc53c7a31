#include <cmath>

#include "support/story.h"

namespace mayfly {
namespace {

class Interests : public Story {
 protected:
  static InterestQuery within(double radius, Point center = {}) {
    return {.constraint = {.sphere = Sphere{radius, center}}};
  }

  void set_interest(std::vector<InterestQuery> queries) {
    server.set_interest(rig.connection_of(ann), std::move(queries));
    rig.tick();
  }

  bool seen_at(double x) {
    write<Position>(server, id).x = x;
    rig.tick();
    return ann.world().alive(in(ann, id));
  }

  const EntityId id = spawn(Position{}, Health{});
};

TEST_F(Interests, Rule12_AnEntityThatReturnsIsANewOneEvenWithinAFrame) {
  set_interest({within(10)});
  const Entity old = in(ann, id);
  frame(server, [&](World&) { write<Position>(server, id).x = 50; });
  frame(server, [&](World&) { write<Health>(server, id).current = 7; });
  frame(server, [&](World&) { write<Position>(server, id).x = 1; });

  frame(ann, [&](World& view) {
    const Entity fresh = in(ann, id);
    ASSERT_NE(fresh, old);
    EXPECT_EQ(view.get<EntityRemoved>(old).reason, RemovalReason::OutOfView);
    EXPECT_EQ(view.get<Position>(old).x, 0);
    EXPECT_TRUE(view.has<EntityAdded>(fresh));
    EXPECT_EQ(view.get<Health>(fresh).current, 7);
  });
  EXPECT_FALSE(ann.world().exists(old));
  EXPECT_TRUE(ann.world().alive(in(ann, id)));
}

TEST_F(Interests, Rule14_OverlappingQueriesAddOnceAndRemoveWithTheLast) {
  set_interest({within(10, {20}), within(10, {30})});
  Tape<EntityAdded> added(ann);
  Tape<EntityRemoved> removed(ann);
  for (const double x : {10, 25, 35, 40}) EXPECT_TRUE(seen_at(x));
  EXPECT_THAT(removed.seen, IsEmpty());
  EXPECT_FALSE(seen_at(40.01));
  EXPECT_EQ(added.seen.size(), 1U);
  EXPECT_EQ(removed.seen.size(), 1U);
}

TEST_F(Interests, Rule15_AClientSeesWhatItWritesWhereverItIs) {
  set_interest({within(1, {500})});
  give<Health>(id, ann);
  EXPECT_TRUE(seen_at(-500));
  give<Health>(id, bob);
  EXPECT_FALSE(in(ann, id));
}

TEST_F(Interests, Rule25_InterestPlaysNoPartInCommands) {
  set_interest({within(1, {500})});
  const Subscription handling = answer_with_double<Heal>(server);
  Tape<CommandResponses<Heal>> responses(ann);
  ann.world().request<Heal>(id, {});
  rig.tick(2);
  EXPECT_THAT(statuses(responses.seen), ElementsAre(CommandStatus::Success));
  EXPECT_FALSE(in(ann, id));
}

TEST_F(Interests, Rule11_AProjectileInViewDeliversItsHit) {
  set_interest({within(10)});
  Tape<ReceivedEvents<Damaged>> events(ann);
  for (const int x : {5, 50}) {
    const Entity shot = world.spawn(Position{.x = 1.0 * x}, Health{});
    world.emit(shot, Damaged{x});
    world.destroy(shot);
  }
  rig.tick();
  EXPECT_THAT(events.seen, ElementsAre(Damaged{5}));
}

TEST_F(Interests, AMarginStopsFlapping) {
  InterestQuery query = within(10);
  query.margin = 2;
  set_interest({query});
  EXPECT_TRUE(seen_at(12));
  EXPECT_FALSE(seen_at(12.5));
  EXPECT_FALSE(seen_at(10.5));
  EXPECT_TRUE(seen_at(10));
}

TEST_F(Interests, AMarginHoldsWhileAnotherQueryKeepsTheEntityInView) {
  InterestQuery near = within(10);
  near.margin = 2;
  set_interest({near, {.components = component_ids<Position>()}});
  Tape<ComponentAdded<Health>> added(ann);
  Tape<ComponentRemoved<Health>> removed(ann);
  for (const double x : {11.9, 12.1, 11.9, 12.1, 11.9}) EXPECT_TRUE(seen_at(x));
  EXPECT_EQ(added.seen.size(), 0U);
  EXPECT_EQ(removed.seen.size(), 1U);
}

TEST(ExactInterest, APositionOrCentreWithAnyNanIsInNoShape) {
  const double nan = std::nan("");
  for (const Position lost : {Position{nan, 0, 0}, Position{0, nan, 0}, Position{0, 0, nan}}) {
    Rig rig(game::schema(), {.position_precision = 0});
    Client& client = rig.join();
    World& world = rig.server().world();
    const Entity anchor = world.spawn(Position{});
    const Entity entity = world.spawn(Position{});
    rig.server().set_interest(rig.connection_of(client), {{.constraint = {.cylinder = Cylinder{5, {}, true}}}}, anchor);
    rig.tick();
    for (const auto& [moved, left] : {std::pair{entity, 1U}, {anchor, 0U}}) {
      world.write<Position>(moved) = lost;
      rig.tick();
      EXPECT_EQ(client.world().query<Position>().count(), left);
      EXPECT_THAT(rig.differences(client), IsEmpty());
    }
  }
}

TEST_F(Interests, AQueryPicksItsComponents) {
  set_interest({{.components = component_ids<Position>()}});
  EXPECT_TRUE(ann.world().has<Position>(in(ann, id)));
  EXPECT_FALSE(ann.world().has<Health>(in(ann, id)));
  set_interest({InterestQuery{}});
  EXPECT_TRUE(ann.world().has<Health>(in(ann, id)));
}

TEST_F(Interests, AComponentsQueriesFollowItsEntityAndItsWriter) {
  const Interest nearby{{{.for_writer_of = component_id<Bag>, .constraint = {.sphere = Sphere{10, {}, true}}}}};
  const EntityId camera = spawn(Position{.x = 100}, Bag{}, nearby);
  give<Bag>(camera, ann);
  EXPECT_FALSE(in(ann, id));
  write<Position>(server, camera).x = 5;
  rig.tick(2);
  EXPECT_TRUE(in(ann, id));

  give<Bag>(camera, bob);
  EXPECT_FALSE(in(ann, id));
  EXPECT_TRUE(in(bob, id));
  write<Position>(server, camera).x = 100;
  rig.tick(2);
  EXPECT_FALSE(in(bob, id));
}

TEST_F(Interests, ARateCapMergesUpdatesAndTheLastArrives) {
  set_interest({{.max_rate = 5}});
  Tape<ReceivedUpdates<Health>> updates(ann);
  for (int tick = 1; tick <= 103; ++tick) {
    write<Health>(server, id).current = tick;
    rig.tick();
  }
  EXPECT_EQ(updates.seen.size(), 10U);
  EXPECT_FALSE(updates.seen.back().maximum);
  rig.run_for(200ms);
  EXPECT_EQ(read<Health>(ann, id).current, 103);
}

TEST(Joining, ACrowdWithSmallViewsDoesNotWaitForASweepOfTheWorld) {
  Rig rig(game::schema(), {.catch_up_rate = 1000});
  World& world = rig.server().world();
  for (int entity = 0; entity < 5000; ++entity) world.spawn(Position{.x = entity * 1.0});
  const Subscription narrowing = rig.server().scene().on<UpdateFrame>([&](const UpdateFrame&) {
    for (const auto& [connection, joined] : world.query<Connected>()) {
      rig.server().set_interest(connection, {{.constraint = {.sphere = Sphere{.radius = 40, .center = {.x = 4000}}}}});
    }
  });
  const std::array clients{&rig.add_client(), &rig.add_client(), &rig.add_client()};
  rig.tick(10);
  for (Client* client : clients) {
    EXPECT_TRUE(client->synchronized());
    EXPECT_EQ(client->world().query<Position>().count(), 81U);
  }
}

TEST(Crossings, AreFoundWhereSquaresOverflow) {
  Rig rig(game::schema(), {.position_precision = 0});
  World& world = rig.server().world();
  const Entity far = world.spawn(Position{.x = 1.6e154});
  Client& client = rig.join();
  rig.server().set_interest(rig.connection_of(client), {{.constraint = {.sphere = Sphere{.radius = 1.3e154}}}});
  for (const double x : {1.6e154, 1.1e154, 1.35e154}) {
    world.write<Position>(far).x = x;
    rig.tick(2);
    EXPECT_EQ(client.world().query<Position>().count(), x < 1.3e154 ? 1U : 0U) << x;
  }
}

}  // namespace
}  // namespace mayfly
