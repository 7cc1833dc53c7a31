#include <bit>
#include <cmath>
#include <limits>

#include "support/story.h"

namespace mayfly {
namespace {

using State = Story;
using game::Exact;
using game::Partner;

TEST_F(State, Rule01_ATickIsAppliedWholeBeforeAnySystemRuns) {
  const Entity left = world.spawn();
  const Entity right = world.spawn(Partner{world.id_of(left)});
  world.add(left, Partner{world.id_of(right)});
  frame(server);

  frame(ann, [](World& view) {
    EXPECT_EQ(view.query<ComponentAdded<Partner>>().count(), 2U);
    for (const auto& [entity, partner] : view.query<Partner>()) {
      EXPECT_EQ(view.get<Partner>(view.entity_with(partner.entity)).entity, view.id_of(entity));
    }
  });
}

TEST_F(State, Rule02_AFrameListsSeveralTicksInOrder) {
  const EntityId id = spawn(Health{});
  const std::uint64_t first_tick = server.server_tick() + 1;
  for (int tick = 1; tick <= 3; ++tick) {
    frame(server, [&](World&) {
      write<Health>(server, id).current = tick;
      world.emit(in(server, id), Damaged{tick});
      world.emit(in(server, id), Damaged{-tick});
    });
  }

  frame(ann, [&](World& view) {
    EXPECT_THAT(items<ReceivedEvents<Damaged>>(view, in(ann, id)),
                ElementsAre(Damaged{1}, Damaged{-1}, Damaged{2}, Damaged{-2}, Damaged{3}, Damaged{-3}));
    EXPECT_THAT(items<ReceivedUpdates<Health>>(view, in(ann, id)),
                ElementsAre(Update<Health>{.server_tick = first_tick, .current = 1},
                            Update<Health>{.server_tick = first_tick + 1, .current = 2},
                            Update<Health>{.server_tick = first_tick + 2, .current = 3}));
    EXPECT_EQ(read<Health>(ann, id).current, 3);
  });
}

TEST_F(State, Rule02_ObserversGetTheNetChangeOfATick) {
  const EntityId id = spawn(Health{.maximum = 9}, Bag{});
  give<Health, Bag>(id, ann);
  frame(ann, [&](World&) { write<Health>(ann, id) = {.current = 1, .maximum = 1}; });
  frame(ann, [&](World&) {
    write<Health>(ann, id) = {.current = 2, .maximum = 9};
    write<Bag>(ann, id).label = "loot";
  });

  const auto expect_net_change = [&](World& view) {
    const Entity entity = view.entity_with(id);
    EXPECT_THAT(items<ReceivedUpdates<Health>>(view, entity),
                ElementsAre(Update<Health>{.server_tick = server.server_tick(), .current = 2}));
    EXPECT_THAT(items<ReceivedUpdates<Bag>>(view, entity),
                ElementsAre(Update<Bag>{.server_tick = server.server_tick(), .label = "loot"}));
  };
  frame(server, expect_net_change);
  frame(bob, expect_net_change);
}

TEST_F(State, Rule03_AListExistsOnlyWithItemsAndOnlyForItsFrame) {
  const EntityId hit = spawn(Health{});
  const EntityId spared = spawn(Health{});
  frame(server, [&](World&) { world.emit(in(server, hit), Damaged{4}); });

  frame(ann, [&](World& view) {
    EXPECT_FALSE(view.has<ReceivedEvents<Damaged>>(in(ann, spared)));
    for (int reading = 0; reading < 2; ++reading) {
      EXPECT_THAT(items<ReceivedEvents<Damaged>>(view, in(ann, hit)), ElementsAre(Damaged{4}));
    }
  });
  EXPECT_TRUE(ann.world().query<ReceivedEvents<Damaged>>().empty());
  frame(ann, [](World& view) { EXPECT_TRUE(view.query<ReceivedEvents<Damaged>>().empty()); });
}

TEST_F(State, Rule04_AnAddedComponentHasItsValuesAndNoUpdate) {
  EntityId id;
  frame(server, [&](World&) { id = world.id_of(world.spawn(Health{.current = 1})); });
  const auto expect_added = [&](int current) {
    return [&, current](World& view) {
      const Entity entity = view.entity_with(id);
      EXPECT_TRUE(view.has<EntityAdded>(entity));
      EXPECT_TRUE(view.has<ComponentAdded<Health>>(entity));
      EXPECT_FALSE(view.has<ReceivedUpdates<Health>>(entity));
      EXPECT_EQ(view.get<Health>(entity).current, current);
    };
  };
  frame(ann, expect_added(1));
  frame(server, [&](World&) {
    expect_added(1)(world);
    write<Health>(server, id).current = 2;
  });
  frame(bob, expect_added(2));

  Client& late = rig.add_client();
  frame(server);
  frame(late);
  frame(server);
  frame(late, expect_added(2));
}

TEST_F(State, Rule04_AnEntityOfDefaultsStillArrives) {
  const EntityId defaults = spawn(Health{}, Bag{});
  const EntityId empty = spawn();
  for (Client* client : {&ann, &rig.join()}) {
    EXPECT_EQ(read<Health>(*client, defaults), Health{});
    EXPECT_EQ(read<Bag>(*client, defaults), Bag{});
    EXPECT_TRUE(client->world().alive(in(*client, empty)));
  }
}

TEST_F(State, Rule05_EqualWritesSendNothingAndEventsGiveNoUpdate) {
  const EntityId id = spawn(Health{.current = 5}, Bag{.label = "a", .items = {{"gem", 1}}});
  const std::uint64_t sent = server.traffic().bytes_sent;
  frame(server, [&](World&) {
    write<Health>(server, id).current = 5;
    write<Bag>(server, id) = {.label = "a", .items = {{"gem", 1}}};
  });
  EXPECT_EQ(server.traffic().bytes_sent, sent);

  frame(server, [&](World&) { world.emit(in(server, id), Damaged{}); });
  frame(ann, [&](World& view) {
    EXPECT_TRUE(view.has<ReceivedEvents<Damaged>>(in(ann, id)));
    EXPECT_FALSE(view.has<ReceivedUpdates<Health>>(in(ann, id)));
  });
}

TEST_F(State, Rule05_AChangeToADefaultIsAChange) {
  Bag full{.label = "a", .open = true, .slots = {1}, .items = {{"gem", 1}}, .lock = 0};
  full.owner = Bag::GuildCase{0};
  const EntityId id = spawn(Health{.current = 5, .maximum = 7}, full);
  frame(server, [&](World&) {
    write<Health>(server, id).current = 0;
    write<Bag>(server, id) = {};
  });

  frame(ann, [&](World& view) {
    EXPECT_THAT(items<ReceivedUpdates<Health>>(view, in(ann, id)),
                ElementsAre(Update<Health>{.server_tick = server.server_tick(), .current = 0}));
    Update<Bag> expected{.server_tick = server.server_tick(), .label = "", .open = false};
    expected.slots.emplace();
    expected.items = {.erased = {"gem"}};
    expected.lock.emplace();
    expected.owner.emplace();
    EXPECT_THAT(items<ReceivedUpdates<Bag>>(view, in(ann, id)), ElementsAre(expected));
    EXPECT_EQ(read<Bag>(ann, id), Bag{});
  });
}

TEST_F(State, Rule05_AMapIsUpdatedByKey) {
  const EntityId id = spawn(Bag{.items = {{"axe", 1}, {"gem", 2}, {"key", 3}}});
  give<Bag>(id, ann);
  Tape<ReceivedUpdates<Bag>> at_server(server);
  Tape<ReceivedUpdates<Bag>> at_bob(bob);
  write<Bag>(ann, id).items = {{"axe", 1}, {"gem", 0}, {"orb", 4}};
  rig.tick(2);

  const MapUpdate<std::string, int> expected{.set = {{"gem", 0}, {"orb", 4}}, .erased = {"key"}};
  for (const auto& seen : {at_server.seen, at_bob.seen}) {
    ASSERT_EQ(seen.size(), 1U);
    EXPECT_EQ(seen[0].items, expected);
  }
}

TEST_F(State, Rule06_ClientsAtAnyRateEndWithTheServersState) {
  std::vector<Client*> clients;
  for (const double rate : {1.0, 7.0, 50.0, 144.0}) {
    clients.push_back(&rig.join({.loop = {.frames_per_second = rate}}));
  }
  std::vector<Entity> entities;
  for (int tick = 0; tick < 200; ++tick) {
    entities.push_back(world.spawn(Position{}, Bag{}));
    if (tick % 3 == 0) world.destroy(entities[tick / 2]);
    for (auto [entity, position, bag] : world.query<Write<Position>, Write<Bag>>()) {
      position.x += 0.013 * (tick % 7);
      bag.items[std::to_string(tick % 5)] = tick;
    }
    rig.tick();
  }
  rig.run_for(1100ms);
  for (Client* client : clients) {
    EXPECT_THAT(rig.differences(*client), IsEmpty());
    EXPECT_EQ(client->world().checksum(), world.checksum());
  }
}

TEST_F(State, Rule07_AClientThatJoinsBetweenAChangeAndItsSendGetsItOnce) {
  const EntityId id = spawn(Position{});
  Client& late = rig.add_client();
  frame(server, [&](World&) { write<Position>(server, id).x = 1; });
  frame(ann);
  frame(late);

  Tape<ReceivedUpdates<Position>> at_ann(ann);
  Tape<ReceivedUpdates<Position>> at_late(late);
  write<Position>(server, id).x = 2;
  rig.tick();
  EXPECT_EQ(read<Position>(late, id).x, 2);
  EXPECT_THAT(at_late.seen, IsEmpty());

  write<Position>(server, id).x = 3;
  rig.tick();
  EXPECT_EQ(at_ann.seen.size(), 2U);
  EXPECT_THAT(at_late.seen, ElementsAre(Update<Position>{.server_tick = server.server_tick(), .x = 3}));
}

TEST_F(State, Rule08_ExactFloatsArriveToTheBit) {
  const EntityId id = spawn(Exact{}, Health{});
  const double infinity = std::numeric_limits<double>::infinity();
  const auto odd_nan = std::bit_cast<double>(0xFFF8'1234'0000'0001U);
  for (Peer* writer : std::initializer_list<Peer*>{&server, &ann}) {
    if (writer == &ann) give<Exact>(id, ann);
    for (const double value : {-0.0, 0.0, odd_nan, infinity, -infinity, 5e-324}) {
      write<Exact>(*writer, id) = {.narrow = static_cast<float>(value), .wide = value};
      rig.tick(2);
      EXPECT_EQ(std::bit_cast<std::uint64_t>(read<Exact>(bob, id).wide), std::bit_cast<std::uint64_t>(value));
      EXPECT_EQ(std::bit_cast<std::uint32_t>(read<Exact>(bob, id).narrow),
                std::bit_cast<std::uint32_t>(static_cast<float>(value)));
    }
  }
}

TEST_F(State, Rule08_AQuantisedFieldSurvivesNanAndOverflow) {
  const EntityId id = spawn(Position{1, 1, 1});
  write<Position>(server, id) = {std::nan(""), 1e300, 2};
  rig.tick();
  EXPECT_EQ(read<Position>(ann, id), (Position{0, 0x1p52 / 100, 2}));

  write<Position>(server, id) = {3, 4, 5};
  rig.tick();
  EXPECT_EQ(read<Position>(ann, id), (Position{3, 4, 5}));
}

TEST_F(State, Rule08_TheWriterKeepsItsUnroundedValue) {
  const EntityId id = spawn(Position{});
  give<Position>(id, ann);
  for (int tick = 0; tick < 123; ++tick) {
    write<Position>(ann, id).x += 0.001;
    rig.tick();
  }
  rig.tick();
  EXPECT_NEAR(read<Position>(ann, id).x, 0.123, 1e-12);
  EXPECT_EQ(read<Position>(server, id).x, 0.12);
  EXPECT_EQ(read<Position>(bob, id).x, 0.12);
  expect_all_in_step();
}

TEST_F(State, DifferencesAndChecksumsNoticeAClientThatIsBehind) {
  const EntityId changed = spawn(Health{});
  const EntityId deleted = spawn();
  write<Health>(server, changed).current = 1;
  EXPECT_NE(ann.world().checksum(), world.checksum());
  world.add(in(server, changed), Bag{});
  world.destroy(in(server, deleted));
  world.spawn();
  EXPECT_THAT(rig.differences(ann),
              ElementsAre("entity 1, game.Bag: the client lacks it", "entity 1, game.Health: the values differ",
                          "entity 2: only the client has it", "entity 3: the client lacks it"));
}

TEST_F(State, AnEventReachesOnlyItsAudience) {
  const EntityId id = spawn(Health{});
  Tape<ReceivedEvents<Damaged>> at_ann(ann);
  Tape<ReceivedEvents<Damaged>> at_bob(bob);
  world.emit(in(server, id), Damaged{1});
  world.emit(in(server, id), Damaged{2}, {.audience = {"identity:bob"}});
  world.emit(in(server, id), Damaged{3});
  rig.tick();
  EXPECT_THAT(at_ann.seen, ElementsAre(Damaged{1}, Damaged{3}));
  EXPECT_THAT(at_bob.seen, ElementsAre(Damaged{1}, Damaged{2}, Damaged{3}));
}

TEST_F(State, APolledTypeIsKeptCurrentWithoutLists) {
  const EntityId id = spawn(Health{});
  ann.world().poll_only<Health>();
  write<Health>(server, id).current = 3;
  rig.tick();
  EXPECT_EQ(read<Health>(ann, id).current, 3);
  EXPECT_MISUSE(ann.world().query<ReceivedUpdates<Health>>(), "poll_only()");
}

}  // namespace
}  // namespace mayfly
