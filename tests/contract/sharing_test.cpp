// Clients share the blocks of public rows, and learn nothing of the others.

#include "support/raw_client.h"
#include "support/seeds.h"
#include "support/story.h"

namespace mayfly {
namespace {

using game::Exact;

template <class... Components>
Access readable_only_by(const std::string& name) {
  Access access;
  set_readers<Components...>(access, only({name}));
  return access;
}

/// Everything that an outsider is sent of a world whose hidden parts follow `secret`.
std::string ticks_of_outsider(std::uint32_t seed, std::uint32_t secret, bool has_queries) {
  Rig rig(game::schema());
  World& world = rig.server().world();
  Dice shown(seed);
  Dice hidden(secret);
  std::vector<Entity> entities;
  const auto spawn = [&] { entities.push_back(world.spawn(Position{}, readable_only_by<Exact>("owner"))); };
  while (entities.size() < 100) spawn();
  std::vector<Entity> secrets;
  while (secrets.size() < 20) secrets.push_back(world.spawn(Access{.read = only({"owner"})}));
  RawClient outsider(rig);
  const Entity connection = outsider.join("outsider");
  if (has_queries) rig.server().set_interest(connection, {InterestQuery{}});

  for (int tick = 0; tick < 40; ++tick) {
    for (const Entity entity : entities) world.write<Position>(entity).x += shown.below(9);
    if (shown.one_in(2)) spawn();
    if (shown.one_in(2)) world.add<Exact>(entities.emplace_back(world.spawn(Position{}))).large = 1;
    for (auto [entity, exact] : world.query<Write<Exact>, Without<Access>>()) exact.large += shown.below(9);

    world.add<Position>(hidden.pick(secrets), {.x = 1e6 * hidden.below(9), .y = 1.0 * hidden.below(9)});
    world.remove<Position>(hidden.pick(secrets));
    world.add<Exact>(entities[hidden.below(100)], {.wide = 1.0 * hidden.below(9), .large = hidden.below(1'000'000)});
    outsider.tick();
  }
  return outsider.tick_bytes;
}

TEST(Sharing, WhatAClientIsSentDoesNotDependOnWhatItMayNotRead) {
  for (const std::uint32_t seed : seeds(4)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const std::string sent = ticks_of_outsider(seed, 100, seed % 2 == 0);
    EXPECT_GT(sent.size(), 4'000U);
    EXPECT_TRUE(sent == ticks_of_outsider(seed, 200, seed % 2 == 0));
  }
}

class PublicBlocks : public Story {
 protected:
  static std::string last_position_block(const RawClient& client) {
    for (const wire::ComponentChanges& changes : client.ticks.back().components()) {
      if (changes.component() == component_id<Position>) return changes.block();
    }
    return {};
  }

  void move_all() {
    for (auto [entity, position] : world.query<Write<Position>>()) position.x += 1 + entity.index;
  }
};

TEST_F(PublicBlocks, EarlyAndLateClientsGetTheSameBlockAmongHiddenRows) {
  RawClient early(rig);
  early.join("early");
  std::vector<EntityId> ids;
  for (int index = 0; index < 30; ++index) {
    ids.push_back(spawn(Position{}, Exact{}, readable_only_by<Exact>("ann")));
    spawn(Position{}, Access{.read = only({"ann"})});
    if (index % 4 == 3) world.destroy(in(server, ids[index - 2]));
  }
  RawClient late(rig);
  late.join("late");
  move_all();
  late.tick();
  early.read();
  EXPECT_NE(last_position_block(late), "");
  EXPECT_EQ(last_position_block(late), last_position_block(early));
  expect_all_in_step();
}

TEST_F(PublicBlocks, ARowThatTurnsPrivateAndBackStaysWithWhoeverMayReadIt) {
  const EntityId id = spawn(Position{}, Access{});
  spawn(Position{});
  const Tape<ComponentRemoved<Position>> anns_removals(ann);
  for (const Access& access : {readable_only_by<Position>("ann"), Access{}, Access{.read = only({"ann"})}, Access{}}) {
    write<Access>(server, id) = access;
    for (int tick = 0; tick < 3; ++tick) {
      move_all();
      world.spawn(Position{});
      rig.tick();
      expect_all_in_step();
    }
  }
  EXPECT_THAT(anns_removals.seen, IsEmpty());
}

}  // namespace
}  // namespace mayfly
