// The latest-wins lane, with each datagram's fate in the test's hands. Health, Bag and Position are on it.

#include "support/story.h"

namespace mayfly {
namespace {

using game::Exact;

class Lane : public Story {
 protected:
  Lane() : Story({.url = "quic://127.0.0.1:0,tcp://127.0.0.1:0"}) {}

  /// Ann's datagrams arrive once after each of these, from now on.
  void datagrams_take(std::vector<Duration> latencies) {
    rig.link(ann).set_datagram_fate([this, latencies] { return ++datagram_count, latencies; });
  }

  void set_health(EntityId id, int health) {
    write<Health>(server, id).current = health;
    rig.tick();
  }

  int health_of(EntityId id) { return read<Health>(ann, id).current; }

  std::vector<int> updates_seen() const {
    std::vector<int> seen;
    for (const auto& update : updates.seen) seen.push_back(update.current.value());
    return seen;
  }

  Tape<ReceivedUpdates<Health>> updates{ann};
  int datagram_count = 0;
};

TEST_F(Lane, ALineThatLosesNothingSkipsNothing) {
  const EntityId id = spawn(Health{0, 9});
  datagrams_take({0ms});
  for (int health = 1; health <= 5; ++health) set_health(id, health);
  rig.run_for(1s);
  EXPECT_THAT(updates_seen(), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_FALSE(updates.seen.at(0).maximum) << "rule 5";
  EXPECT_EQ(updates.seen.at(4).server_tick, updates.seen.at(0).server_tick + 4);
  EXPECT_EQ(datagram_count, 5);
}

TEST_F(Lane, AStalledStreamHoldsUpOnlyWhatIsReliable) {
  const EntityId id = spawn(Health{}, Exact{});
  rig.link(ann).set_latency(500ms);
  datagrams_take({0ms});
  write<Exact>(server, id).large = 1;
  set_health(id, 1);
  EXPECT_EQ(health_of(id), 1);
  EXPECT_EQ(read<Exact>(ann, id).large, 0);
}

TEST_F(Lane, TheLastUpdateIsLostAndNothingChangesAgain) {
  const EntityId id = spawn(Health{});
  set_health(id, 1);
  datagrams_take({});
  set_health(id, 2);
  EXPECT_EQ(health_of(id), 1);
  rig.run_for(140ms);
  EXPECT_THAT(updates_seen(), ElementsAre(1, 2));
  const std::uint64_t last_tick = ann.server_tick();
  rig.run_for(1s);
  EXPECT_EQ(ann.server_tick(), last_tick) << "a world at rest costs nothing";
}

TEST_F(Lane, WhatArrivesOfOneComponentSaysNothingOfAnother) {
  const EntityId id = spawn(Health{}, Position{});
  datagrams_take({});
  set_health(id, 7);
  datagrams_take({0ms});
  for (int step = 1; step <= 10; ++step) {
    write<Position>(server, id).x = step;
    rig.tick();
  }
  EXPECT_EQ(health_of(id), 7);
}

TEST_F(Lane, NoValueDependsOnOneThatWasLost) {
  const EntityId id = spawn(Health{}, Bag{.items = {{"gold", 1}}});
  datagrams_take({});
  write<Health>(server, id).maximum = 50;
  write<Bag>(server, id).items = {{"silver", 2}};
  set_health(id, 10);
  datagrams_take({0ms});
  write<Bag>(server, id).open = true;
  set_health(id, 20);
  EXPECT_THAT(rig.differences(ann), IsEmpty());
  EXPECT_EQ(updates.seen.at(0).maximum, 50);
}

TEST_F(Lane, AfterAnyRunOfLossesNoWrongValueIsShownAndTheNextOnesSoonAre) {
  const EntityId id = spawn(Health{});
  int health = 0;
  std::map<std::uint64_t, int> written;
  const auto step = [&](int size) {
    set_health(id, health += size);
    written[server.server_tick()] = health;
  };
  for (int losses = 0; losses < 60; ++losses) {
    datagrams_take({});
    // The large step leaves the window while the losses go on.
    for (int lost = 0; lost < losses; ++lost) step(lost == 0 ? 100'000 : 1);
    datagrams_take({0ms});
    step(1);
    if (losses < 9) ASSERT_EQ(health_of(id), health) << losses;
    step(1);
    ASSERT_EQ(health_of(id), health) << losses;
  }
  for (const auto& update : updates.seen) ASSERT_EQ(update.current, written.at(update.server_tick));
}

TEST_F(Lane, ARowRejoinsTheChainWholeWhenTheLinkHasNoDatagrams) {
  const EntityId id = spawn(Health{});
  datagrams_take({});
  rig.link(ann).block_udp();
  for (int health = 3; health < 600; health += 3) {
    if (health == 30) rig.link(ann).cut();
    set_health(id, health);
  }
  EXPECT_THAT(world.get<Connection>(rig.connection_of(ann)).address, HasSubstr("quic://")) << "it is the same session";
  EXPECT_EQ(health_of(id), 597);
  EXPECT_EQ(updates_seen().rbegin()[1], 594);
}

TEST_F(Lane, ADatagramOvertakesItsEntitysCreation) {
  const EntityId old = spawn(Health{100});
  rig.link(ann).set_latency(200ms);
  datagrams_take({0ms});
  world.destroy(in(server, old));
  rig.tick();
  // It takes the other's place.
  const EntityId id = spawn(Health{1});
  set_health(id, 2);
  EXPECT_EQ(health_of(old), 100);
  rig.run_for(1s);
  EXPECT_EQ(health_of(id), 2);
}

TEST_F(Lane, ADatagramComesAfterItsEntitysRemoval) {
  const EntityId old = spawn(Health{1});
  const Tape<ComponentRemoved<Health>> removals(ann);
  datagrams_take({200ms});
  set_health(old, 2);
  world.destroy(in(server, old));
  rig.tick();
  const EntityId id = spawn(Health{100});
  rig.run_for(1s);
  EXPECT_EQ(removals.seen.at(0).last_value.current, 2) << "rule 10";
  EXPECT_EQ(health_of(id), 100);
  EXPECT_THAT(updates_seen(), ElementsAre(2));
}

TEST_F(Lane, ADatagramComesAfterItsEntitysReturnToView) {
  const EntityId id = spawn(Health{1});
  datagrams_take({200ms});
  set_health(id, 2);
  world.add(in(server, id), Access{.read = {.any_of = {"nobody"}}});
  set_health(id, 3);
  world.remove<Access>(in(server, id));
  rig.run_for(1s);
  EXPECT_EQ(health_of(id), 3);
  EXPECT_THAT(updates_seen(), IsEmpty());
}

TEST_F(Lane, ADatagramComesAfterAHandover) {
  const EntityId id = spawn(Health{1});
  datagrams_take({300ms});
  set_health(id, 2);
  set_health(id, 3);
  give<Health>(id, ann);
  EXPECT_EQ(health_of(id), 3) << "rule 16";
  write<Health>(ann, id).current = 4;
  rig.run_for(1s);
  EXPECT_THAT(updates_seen(), ElementsAre(3));
  EXPECT_EQ(read<Health>(bob, id).current, 4);
  expect_all_in_step();
}

TEST_F(Lane, ADatagramDoesNotOvertakeTheLossOfAuthority) {
  const EntityId id = spawn(Health{1});
  give<Health>(id, ann);
  rig.link(ann).set_latency(200ms);
  datagrams_take({0ms});
  world.assign_authority<Health>(in(server, id), world.connection());
  ASSERT_TRUE(rig.run_until([&] { return world.has_authority<Health>(in(server, id)); }));
  set_health(id, 2);
  set_health(id, 3);
  EXPECT_EQ(health_of(id), 1);
  rig.run_for(1s);
  expect_all_in_step();
}

TEST_F(Lane, DuplicatesAndReorderingShowNothingTwiceOrBackwards) {
  const EntityId id = spawn(Health{});
  datagrams_take({50ms, 50ms, 400ms});
  set_health(id, 1);
  datagrams_take({0ms, 0ms, 300ms});
  set_health(id, 2);
  set_health(id, 3);
  rig.run_for(1s);
  EXPECT_THAT(updates_seen(), ElementsAre(2, 3));
}

TEST_F(Lane, TheStreamDoesNotUndoALaterDatagram) {
  const EntityId id = spawn(Health{}, Bag{});
  rig.link(ann).set_latency(500ms);
  datagrams_take({0ms});
  write<Bag>(server, id).label = "old";
  set_health(id, 1);
  rig.run_for(300ms);
  write<Bag>(server, id).label = "new";
  set_health(id, 2);
  for (int count = 0; count < 50; ++count, rig.tick()) ASSERT_EQ(read<Bag>(ann, id).label, "new");
  EXPECT_THAT(updates_seen(), ElementsAre(1, 2));
}

TEST_F(Lane, ATickLargerThanADatagramLosesOnlyWhatWasInTheLostOne) {
  for (int count = 0; count < 2000; ++count) world.spawn(Health{});
  rig.tick(2);
  rig.link(ann).set_datagram_fate([this] { return std::vector<Duration>(++datagram_count == 2 ? 0 : 1); });
  for (auto [entity, health] : world.query<Write<Health>>()) health = {1'000'000'001, 1'000'001};
  rig.tick();
  EXPECT_GT(datagram_count, 8);
  EXPECT_THAT(updates.seen.size(), ::testing::AllOf(::testing::Gt(1750U), ::testing::Lt(2000U)));
  rig.run_for(200ms);
  EXPECT_EQ(updates.seen.size(), 2000U);
}

TEST_F(Lane, AValueOfAnySizeArrives) {
  const EntityId id = spawn(Bag{});
  for (std::size_t size = 1000; size < 1200; size += size % 2 == 0 ? 1 : 3) {
    write<Bag>(server, id).label.assign(size, 'x');
    rig.tick();
    ASSERT_EQ(read<Bag>(ann, id).label.size(), size);
  }
}

TEST_F(Lane, Rule01_AnEventKeepsItsPlaceAmongItsEntitysValues) {
  const EntityId id = spawn(Health{});
  const EntityId other = spawn(Health{});
  const Tape<ReceivedEvents<Damaged>> events(ann);
  rig.link(ann).set_latency(200ms);
  datagrams_take({});
  set_health(id, 1);
  world.emit(in(server, id), Damaged{1});
  rig.tick();
  datagrams_take({0ms});
  write<Health>(server, other).current = 5;
  set_health(id, 2);
  EXPECT_EQ(health_of(other), 5);
  EXPECT_EQ(health_of(id), 0);
  ASSERT_TRUE(rig.run_until([&] { return !events.seen.empty(); }));
  EXPECT_EQ(health_of(id), 1);
}

TEST_F(Lane, Rule24_AResponseBringsWhatItsHandlerChanged) {
  const EntityId id = spawn(Health{});
  const Tape<CommandResponses<Ping>> responses(ann);
  datagrams_take({});
  ann.world().request<Ping>({1});
  rig.tick();
  frame(server, [&](World& own) {
    write<Health>(server, id).current = 9;
    for (auto [entity, requests] : own.query<CommandRequests<Ping>>()) requests[0].respond({});
  });
  ASSERT_TRUE(rig.run_until([&] { return !responses.seen.empty(); }));
  EXPECT_EQ(health_of(id), 9);
}

TEST_F(Lane, ABudgetCountsDatagrams) {
  for (int count = 0; count < 200; ++count) world.spawn(Health{});
  rig.tick(2);
  server.set_budget(rig.connection_of(ann), 200);
  const std::uint64_t before = ann.traffic().bytes_received;
  for (int tick = 1; tick <= 100; ++tick) {
    for (auto [entity, health] : world.query<Write<Health>>()) health.current = tick;
    rig.tick();
  }
  EXPECT_LT(ann.traffic().bytes_received - before, 100U * 240);
  rig.run_for(3s);
  expect_all_in_step();
}

TEST_F(Lane, AClientFallsBackWhenUdpIsBlocked) {
  ann.disconnect();
  rig.tick(2);
  rig.link(ann).block_udp();
  ASSERT_TRUE(ann.connect());
  ASSERT_TRUE(rig.run_until([&] { return ann.synchronized(); }, 2s));
  EXPECT_THAT(ann.world().get<Connection>(ann.world().connection()).address, HasSubstr("tcp://"));
}

}  // namespace
}  // namespace mayfly
