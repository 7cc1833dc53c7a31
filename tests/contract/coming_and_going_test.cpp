#include "support/story.h"

namespace mayfly {
namespace {

using ComingAndGoing = Story;

struct Sprite {
  int frame = 0;
};

TEST_F(ComingAndGoing, Rule09_RemoveThenAddGivesBothAndNoOldField) {
  const EntityId id = spawn(Health{.current = 5, .maximum = 9});
  const auto expect_both = [&](World& view) {
    const Entity entity = view.entity_with(id);
    EXPECT_EQ(view.get<ComponentRemoved<Health>>(entity).last_value, (Health{.current = 6, .maximum = 9}));
    EXPECT_TRUE(view.has<ComponentAdded<Health>>(entity));
    EXPECT_FALSE(view.has<ReceivedUpdates<Health>>(entity));
    EXPECT_EQ(view.get<Health>(entity), (Health{.current = 1}));
  };
  frame(server, [&](World&) {
    write<Health>(server, id).current = 6;
    world.remove<Health>(in(server, id));
    world.add(in(server, id), Health{.current = 1});
  });
  frame(server, expect_both);
  frame(ann, expect_both);
}

TEST_F(ComingAndGoing, Rule09_AddThenRemoveGivesNeither) {
  const EntityId id = spawn();
  frame(server, [&](World&) { world.add(in(server, id), Health{}); });
  frame(server, [&](World&) {
    world.remove<Health>(in(server, id));
    world.add(in(server, id), Bag{});
    world.remove<Bag>(in(server, id));
  });
  frame(ann, [&](World& view) {
    EXPECT_TRUE(view.query<ComponentAdded<Health>>().empty());
    EXPECT_TRUE(view.query<ComponentRemoved<Health>>().empty());
    EXPECT_TRUE(view.query<ComponentAdded<Bag>>().empty());
    EXPECT_TRUE(view.query<ComponentRemoved<Bag>>().empty());
    EXPECT_FALSE(view.has<Health>(in(ann, id)));
  });
}

TEST_F(ComingAndGoing, Rule09_TheRemovedValueIsOfTheInstanceThatWasSeen) {
  const EntityId id = spawn(Health{.current = 1});
  for (const int next : {2, 3}) {
    frame(server, [&](World&) {
      world.remove<Health>(in(server, id));
      world.add(in(server, id), Health{.current = next});
    });
  }
  frame(ann, [&](World& view) {
    EXPECT_EQ(view.get<ComponentRemoved<Health>>(in(ann, id)).last_value.current, 1);
    EXPECT_EQ(read<Health>(ann, id).current, 3);
  });
}

TEST_F(ComingAndGoing, Rule10_ARemovedEntityStaysForItsFrame) {
  const EntityId id = spawn(Health{.current = 5});
  frame(server, [&](World&) {
    write<Health>(server, id).current = 0;
    world.emit(in(server, id), Damaged{5}, {.echo = true});
    world.add(in(server, id), Sprite{7});
    world.destroy(in(server, id));
  });
  ann.world().add(in(ann, id), Sprite{7});

  for (Peer* peer : std::initializer_list<Peer*>{&ann, &server}) {
    const Entity entity = in(*peer, id);
    frame(*peer, [&](World& view) {
      EXPECT_EQ(view.get<EntityRemoved>(entity).reason, RemovalReason::Deleted);
      EXPECT_EQ(view.get<ComponentRemoved<Health>>(entity).last_value.current, 0);
      EXPECT_THAT(items<ReceivedEvents<Damaged>>(view, entity), ElementsAre(Damaged{5}));
      EXPECT_EQ(view.get<Health>(entity).current, 0);
      EXPECT_EQ(view.get<Sprite>(entity).frame, 7);
      EXPECT_FALSE(view.alive(entity));
      EXPECT_TRUE(view.query<Health>().empty());
      EXPECT_EQ((view.query<EntityRemoved, Health, Sprite>().count()), 1U);
    });
    EXPECT_FALSE(peer->world().exists(entity));
    EXPECT_FALSE(in(*peer, id));
    peer->world().create_local(Sprite{});
    EXPECT_MISUSE(peer->world().get<Sprite>(entity), "stale");
  }
}

TEST_F(ComingAndGoing, Rule11_NoEventIsLostToARemoval) {
  for (const bool within_one_tick : {true, false}) {
    Entity shot;
    const auto fire = [&](World&) { shot = world.spawn(Position{}, Health{}); };
    if (!within_one_tick) frame(server, fire);
    frame(server, [&](World&) {
      if (within_one_tick) fire(world);
      world.write<Position>(shot).x = 12;
      world.emit(shot, Damaged{3});
      world.destroy(shot);
    });

    frame(ann, [&](World& view) {
      ASSERT_EQ((view.query<ReceivedEvents<Damaged>, EntityAdded, EntityRemoved>().count()), 1U);
      for (const auto& [entity, hits, position] : view.query<ReceivedEvents<Damaged>, Position>()) {
        EXPECT_EQ(hits.front().amount, 3);
        EXPECT_EQ(position.x, 12);
        EXPECT_FALSE(view.has<ComponentAdded<Position>>(entity));
        EXPECT_FALSE(view.has<ComponentRemoved<Position>>(entity));
      }
    });
  }
}

TEST_F(ComingAndGoing, Rule11_AnEventOutlivesItsComponent) {
  const EntityId id = spawn(Health{});
  Tape<ReceivedEvents<Damaged>> events(ann);
  world.emit(in(server, id), Damaged{1});
  world.remove<Health>(in(server, id));
  rig.tick();
  EXPECT_THAT(events.seen, ElementsAre(Damaged{1}));
}

TEST_F(ComingAndGoing, OnlyTheServerChangesWhatExists) {
  const EntityId id = spawn(Health{});
  World& view = ann.world();
  EXPECT_MISUSE(view.spawn(Health{}), "only the server");
  EXPECT_MISUSE(view.destroy(in(ann, id)), "only the server");
  EXPECT_MISUSE(view.add(in(ann, id), Bag{}), "only the server");
  EXPECT_MISUSE(view.remove<Health>(in(ann, id)), "only the server");
  rig.tick();
  expect_all_in_step();
}

TEST_F(ComingAndGoing, ASchemaTypeOnALocalEntityStaysLocal) {
  world.write<Health>(world.create_local(Health{})).current = 1;
  ann.world().write<Health>(ann.world().create_local(Health{})).current = 1;
  rig.tick(2);
  EXPECT_TRUE(bob.world().query<Health>().empty());
  EXPECT_EQ(world.query<Health>().count(), 1U);
}

}  // namespace
}  // namespace mayfly
