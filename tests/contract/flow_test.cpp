// Budgets, slow clients and large joins.

#include <map>

#include "support/story.h"

namespace mayfly {
namespace {

class Flow : public Story {
 protected:
  Flow() : Story({.limits = {.max_queued_bytes = 100'000}, .catch_up_rate = 5'000}) {}

  void spawn_row(int count) {
    for (int index = 0; index < count; ++index)
      ids.push_back(world.id_of(world.spawn(Position{.x = 10.0 * index}, Health{}, Bag{})));
  }

  void stir(int label_size = 0) {
    ++stirs;
    for (auto [entity, health, bag] : world.query<Write<Health>, Write<Bag>>()) {
      health.current = stirs;
      bag.label.assign(label_size, static_cast<char>('a' + stirs % 26));
    }
  }

  std::uint64_t bytes_in_next_tick(Client& client) {
    const std::uint64_t before = client.traffic().bytes_received;
    rig.tick();
    return client.traffic().bytes_received - before;
  }

  /// Leaves Ann with an out-of-date copy of everything.
  void starve_ann() {
    spawn_row(100);
    rig.tick(2);
    server.set_budget(rig.connection_of(ann), 1);
    stir(100);
    rig.tick(2);
    ASSERT_EQ(read<Health>(ann, ids.back()).current, 0);
  }

  std::vector<EntityId> ids;
  int stirs = 0;
};

TEST_F(Flow, ABudgetHoldsFavoursTheNearAndStarvesNothing) {
  spawn_row(100);
  server.set_interest(rig.connection_of(ann), {{}}, in(server, ids[0]));
  server.set_budget(rig.connection_of(ann), 200);
  std::map<std::uint64_t, int> updates;
  const Subscription counting = ann.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    for (auto [entity, list] : ann.world().query<ReceivedUpdates<Health>>()) ++updates[ann.world().id_of(entity).value];
  });

  std::uint64_t total = 0;
  for (int tick = 0; tick < 300; ++tick) {
    stir();
    const std::uint64_t bytes = bytes_in_next_tick(ann);
    EXPECT_LT(bytes, 300U) << "entities entering view count too";
    total += bytes;
  }
  constexpr int envelope = 6;
  EXPECT_LE(total, 300U * (200 + envelope));
  EXPECT_GT(total, 300U * 190);
  ASSERT_EQ(updates.size(), 100U);
  EXPECT_GT(updates[ids[1].value], 5 * updates[ids[99].value]);
  rig.tick(10);
  expect_all_in_step();
}

TEST_F(Flow, AHeavierQueryGetsMoreOfABudget) {
  spawn_row(40);
  server.set_interest(rig.connection_of(ann), {{}, {.constraint = {.entities = {ids[30].value}}, .weight = 50}});
  server.set_budget(rig.connection_of(ann), 60);
  rig.tick(40);
  for (int tick = 0; tick < 20; ++tick) {
    stir(4);
    rig.tick();
    EXPECT_EQ(read<Health>(ann, ids[30]).current, stirs);
  }
  EXPECT_FALSE(rig.differences(ann).empty());
}

TEST_F(Flow, OwnWritesAndRemovalsUseUpNoBudget) {
  spawn_row(600);
  for (int index = 1; index < 300; ++index) assign<Position>(ids[index], ann);
  rig.tick(10);
  server.set_budget(rig.connection_of(ann), 50);
  for (int index = 300; index < 600; ++index) world.destroy(in(server, ids[index]));
  for (int tick = 1; tick < 10; ++tick) {
    for (auto [entity, position] : ann.world().query<Write<Position>>()) position.z = entity.index * tick * tick;
    write<Health>(server, ids[0]).current = tick;
    rig.tick();
    EXPECT_EQ(read<Health>(ann, ids[0]).current, tick);
  }
}

TEST(LargeFlow, ABacklogTooLongToRankAtOnceStillFavoursTheNearAndAllArrives) {
  Rig rig(game::schema(), {.bytes_per_tick = 1000});
  Client& client = rig.join();
  World& world = rig.server().world();
  Entity nearest;
  for (int x = 10'000; x > 0; --x) nearest = world.spawn(Position{.x = 1.0 * x});
  rig.server().set_interest(rig.connection_of(client), {{}}, nearest);
  rig.tick(5);
  EXPECT_TRUE(client.world().entity_with(world.id_of(nearest)));
  rig.tick(150);
  EXPECT_THAT(rig.differences(client), IsEmpty());
}

TEST_F(Flow, Rule28_QueriesThatKeepChangingDoNotPutOffSynchronized) {
  spawn_row(500);
  Client& late = rig.add_client();
  for (int tick = 0; tick < 15; ++tick) {
    if (const Entity connection = rig.connection_of(late)) server.set_interest(connection, {{.weight = 1.0 + tick}});
    rig.tick();
  }
  EXPECT_TRUE(late.synchronized());
}

TEST_F(Flow, Rule01_NewsBringsItsEntityUpToDateOverBudget) {
  starve_ann();
  const Entity unseen = world.spawn(Health{.current = 9});
  world.emit(unseen, Damaged{});
  world.emit(in(server, ids[99]), Damaged{});
  assign<Bag>(ids[98], ann);
  rig.tick(2);
  EXPECT_EQ(read<Health>(ann, world.id_of(unseen)).current, 9);
  EXPECT_EQ(read<Bag>(ann, ids[99]).label.size(), 100U);
  EXPECT_EQ(read<Health>(ann, ids[98]).current, 1);

  write<Health>(server, ids[98]).current = 5;
  world.request<Heal>(ids[97], {});
  assign<Health>(ids[97], ann);
  rig.tick(2);
  EXPECT_EQ(read<Health>(ann, ids[97]).current, 1);
  EXPECT_EQ(read<Health>(ann, ids[96]).current, 0);
}

TEST_F(Flow, Rule10_ADeletedEntityBringsItsLastValuesOverBudget) {
  starve_ann();
  Tape<ComponentRemoved<Health>> removed(ann);
  world.destroy(in(server, ids[99]));
  world.remove<Health>(in(server, ids[98]));
  rig.tick();
  ASSERT_EQ(removed.seen.size(), 2U);
  for (const auto& health : removed.seen) EXPECT_EQ(health.last_value.current, 1);
}

TEST_F(Flow, Rule24_AResponseBringsItsHandlersChangesOverBudget) {
  starve_ann();
  EntityId reward;
  frame(ann, [](World& view) { view.request<Ping>({}); });
  frame(server, [&](World&) {
    write<Health>(server, ids[99]).maximum = 7;
    reward = world.id_of(world.spawn(Bag{}));
    world.get<CommandRequests<Ping>>(rig.connection_of(ann)).front().respond({});
  });
  frame(ann, [&](World& view) {
    ASSERT_TRUE(view.has<CommandResponses<Ping>>(view.connection()));
    EXPECT_EQ(read<Health>(ann, ids[99]).maximum, 7);
    EXPECT_TRUE(in(ann, reward));
  });
}

/// Answers each Ping in the frame after it has changed an entity's Health.
class SlowHealer : public System {
 public:
  explicit SlowHealer(EntityId patient) : patient_(patient) {}

  void update(World& world, const Frame& /*frame*/) override {
    for (const CommandRequest<Ping>& request : std::exchange(pings_, {})) request.respond({});
    for (const CommandRequest<Heal>& request : std::exchange(heals_, {})) request.respond({});
    for (auto [entity, requests] : world.query<CommandRequests<Ping>>())
      pings_.assign(requests.begin(), requests.end());
    for (auto [entity, requests] : world.query<CommandRequests<Heal>>())
      heals_.assign(requests.begin(), requests.end());
    if (!pings_.empty() || !heals_.empty()) ++world.write<Health>(world.entity_with(patient_)).maximum;
  }

 private:
  EntityId patient_;
  std::vector<CommandRequest<Ping>> pings_;
  std::vector<CommandRequest<Heal>> heals_;
};

/// Changes every Health that its peer writes.
class Stirrer : public System {
  void update(World& world, const Frame& /*frame*/) override {
    for (auto [entity, health] : world.query<Write<Health>>()) ++health.current;
  }
};

TEST_F(Flow, Rule24_AResponseBringsNoOtherSystemsChanges) {
  starve_ann();
  server.scene().add_system<Stirrer>();
  server.scene().add_system<SlowHealer>(ids[99]);
  const std::uint64_t before = ann.traffic().bytes_received;
  for (int count = 1; count <= 10; ++count) {
    ASSERT_TRUE(rig.ask<Ping>(ann, {}).ok());
    EXPECT_EQ(read<Health>(ann, ids[99]).maximum, count);
  }
  EXPECT_EQ(read<Health>(ann, ids[98]).current, 0);
  EXPECT_EQ(read<Bag>(ann, ids[99]).label, "");
  EXPECT_LT(ann.traffic().bytes_received - before, 600U);
}

TEST_F(Flow, Rule24_AClientsResponseBringsOnlyItsAnsweringSystemsChanges) {
  starve_ann();
  for (const int index : {97, 98, 99}) give<Health>(ids[index], bob);
  const int stale = read<Health>(ann, ids[98]).current;
  bob.scene().add_system<Stirrer>();
  bob.scene().add_system<SlowHealer>(ids[99]);
  for (int count = 1; count <= 5; ++count) {
    ASSERT_TRUE(rig.ask<Heal>(ann, ids[97], {}).ok());
    EXPECT_EQ(read<Health>(ann, ids[99]).maximum, count);
  }
  EXPECT_EQ(read<Health>(ann, ids[98]).current, stale);
}

TEST_F(Flow, Rule27_ASlowClientsUpdatesAreMergedAndItsEventsAreNot) {
  spawn_row(100);
  rig.tick(2);
  Tape<ReceivedEvents<Damaged>> events(ann);
  const std::uint64_t before = ann.traffic().bytes_received;
  rig.link(ann).hold(Direction::ToClient);
  for (int tick = 0; tick < 300; ++tick) {
    stir(500);
    if (tick % 10 == 0) world.emit(in(server, ids[0]), Damaged{tick / 10});
    rig.tick();
    ASSERT_EQ(read<Health>(bob, ids[99]).current, stirs);
  }
  rig.link(ann).release();
  rig.tick(10);

  EXPECT_LT(ann.traffic().bytes_received - before, 800'000U) << "of 15 MB of changes";
  ASSERT_EQ(events.seen.size(), 30U);
  for (int event = 0; event < 30; ++event) EXPECT_EQ(events.seen[event].amount, event);
  expect_all_in_step();

  rig.run_for(6s);
  stir(3);
  rig.tick();
  expect_all_in_step();
}

TEST_F(Flow, Rule27_PastTheBoundItIsDisconnectedAndToldWhy) {
  spawn_row(1);
  rig.tick(2);
  Tape<Disconnected> ends(ann);
  Tape<ReceivedEvents<Damaged>> events(ann);
  rig.link(ann).hold(Direction::ToClient);
  for (int sent = 0; rig.connection_of(ann); rig.tick()) {
    for (int event = 0; event < 1000; ++event) world.emit(in(server, ids[0]), Damaged{sent++});
    ASSERT_LT(sent, 100'000);
  }
  rig.link(ann).release();
  rig.tick(2);
  ASSERT_EQ(ends.seen.size(), 1U);
  EXPECT_EQ(ends.seen[0].reason, DisconnectReason::LimitExceeded);
  EXPECT_THAT(ends.seen[0].message, HasSubstr("reads too slowly"));
  EXPECT_EQ(events.seen.back().amount + 1U, events.seen.size());
}

TEST_F(Flow, Rule28_AHugeWorldArrivesPacedAndTheClientKnowsWhen) {
  spawn_row(3000);
  stir(1000);
  ASSERT_TRUE(rig.run_until([&] { return rig.differences(bob).empty(); }));
  Client& late = rig.add_client();
  std::size_t most_in_a_frame = 0;
  std::vector<std::size_t> sizes_when_told;
  const Subscription watching = late.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    most_in_a_frame = std::max(most_in_a_frame, late.world().query<EntityAdded>().count());
    if (!late.world().query<Synchronized>().empty()) sizes_when_told.push_back(late.world().query<Bag>().count());
  });

  for (int tick = 0; tick < 50; ++tick) {
    for (const int index : {0, 2999}) write<Health>(server, ids[index]).maximum = tick;
    rig.tick();
    ASSERT_EQ(read<Health>(bob, ids[0]).maximum, tick);
  }
  EXPECT_EQ(most_in_a_frame, 100U);
  EXPECT_THAT(sizes_when_told, ElementsAre(3000U));
  EXPECT_THAT(rig.differences(late), IsEmpty());
}

}  // namespace
}  // namespace mayfly
