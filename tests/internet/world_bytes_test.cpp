#include <malloc.h>

#include "hoard.mayfly.h"
#include "support/story.h"

namespace mayfly {
namespace {

using hoard::Chest;

/// A server sends lists of empty messages, and the client's heap is measured in each of its frames.
class WorldBytes : public ::testing::Test {
 protected:
  static constexpr std::int64_t limit = 8'000'000;

  static std::int64_t heap_bytes() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
  }

  /// Each takes two bytes on the wire and 152 in a struct.
  static std::vector<hoard::Item> items(std::size_t count) { return std::vector<hoard::Item>(count); }

  void step_server() {
    Rig::frame(rig.server());
    rig.advance(20ms);
  }

  void step_client(const std::function<void(World&)>& look = [](World&) {}) {
    const std::int64_t before = heap_bytes();
    Rig::frame(client, [&](World& own) {
      EXPECT_LT(kept_bytes + heap_bytes() - before, limit * 5 / 4);
      for (const auto& [connection, end] : own.query<Disconnected>()) ends.push_back(end);
      look(own);
    });
    kept_bytes += heap_bytes() - before;
  }

  void step() {
    step_server();
    step_client();
  }

  void expect_to_have_left() {
    // A large tick takes a few to arrive.
    for (int count = 0; count < 10; ++count) step();
    ASSERT_EQ(ends.size(), 1U);
    EXPECT_EQ(ends[0].reason, DisconnectReason::LimitExceeded);
    EXPECT_THAT(ends[0].message, HasSubstr("max_world_bytes"));
  }

  Rig rig{hoard::schema(), {.logger = Log::silent()}};
  World& world = rig.server().world();
  Client& client = rig.join({.max_world_bytes = limit});
  std::int64_t kept_bytes = 0;
  std::vector<Disconnected> ends;
};

TEST_F(WorldBytes, OneListIsRefusedBeforeItIsDecoded) {
  world.spawn(Chest{.items = items(200'000)});
  step();
  expect_to_have_left();
}

TEST_F(WorldBytes, MapsThatGrowByLittleAddUp) {
  const Entity chest = world.spawn(Chest{});
  for (int key = 0; key < 60'000 && ends.empty(); ++key) {
    world.write<Chest>(chest).slots[key] = {};
    if (key % 4000 == 0) step();
  }
  expect_to_have_left();
}

TEST_F(WorldBytes, AListThatIsEmptiedKeepsItsMemoryAndCounts) {
  for (int count = 0; count < 40 && ends.empty(); ++count) {
    const Entity chest = world.spawn(Chest{.items = items(4000)});
    step();
    world.write<Chest>(chest).items.clear();
    step();
  }
  expect_to_have_left();
}

TEST_F(WorldBytes, WhatIsDeletedDoesNot) {
  for (int count = 0; count < 40; ++count) {
    const Entity chest = world.spawn(Chest{.items = items(4000)});
    step();
    world.destroy(chest);
    step();
  }
  EXPECT_THAT(ends, IsEmpty());
}

TEST_F(WorldBytes, TheEventsOfOneTickAddUp) {
  const Entity chest = world.spawn(Chest{});
  for (int count = 0; count < 50; ++count) world.emit(chest, hoard::Spilled{items(4000)});
  step();
  expect_to_have_left();
}

TEST_F(WorldBytes, SoDoItsRequests) {
  const Entity chest = world.spawn(Chest{});
  world.assign_authority<Chest>(chest, rig.connection_of(client));
  step();
  step();
  for (int count = 0; count < 50; ++count) world.request<hoard::Fill>(chest, {.items = items(4000)});
  step();
  step();
  expect_to_have_left();
}

TEST_F(WorldBytes, ABacklogIsSpreadOverFramesAndNothingIsLost) {
  const Entity chest = world.spawn(Chest{.pile = {.items = items(2000)}});
  step();
  for (int tick = 0; tick < 100; ++tick) {
    // Its update takes a few bits, and has a copy of the whole pile.
    ++world.write<Chest>(chest).pile.coins;
    world.emit(chest, hoard::Spilled{items(500)});
    step_server();
  }
  std::size_t updates = 0;
  std::size_t events = 0;
  for (int frame = 0; frame < 100; ++frame) {
    step_client([&](World& own) {
      for (const auto& [entity, list] : own.query<ReceivedUpdates<Chest>>()) updates += list.size();
      for (const auto& [entity, list] : own.query<ReceivedEvents<hoard::Spilled>>()) events += list.size();
    });
  }
  EXPECT_THAT(ends, IsEmpty());
  EXPECT_EQ(updates, 100U);
  EXPECT_EQ(events, 100U);
}

}  // namespace
}  // namespace mayfly
