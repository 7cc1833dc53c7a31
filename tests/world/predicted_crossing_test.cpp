#include <set>

#include "mayfly/inputs.h"
#include "mayfly/players.h"
#include "mayfly/prediction.h"
#include "race.mayfly.h"
#include "world_rig.h"

namespace mayfly::detail {
namespace {

void run_along(const InputStep& step, const race::Press& press, Position& position) {
  position.x += press.run * 77.77 * step.dt().count();
}

void set_up_race(Server& server) {
  for (int cell = 0; cell < 8 && server.starts_world(); ++cell) server.world().spawn(Position{50.0 + 100 * cell});
  server.scene().add_system<PlayerSystem>([](World& world, Entity connection, const Identity& /*identity*/) {
    const Entity player = world.spawn(Position{10}, race::Pad{});
    world.assign_authority<race::Pad>(player, connection);
    return player;
  });
  server.scene().add_system<InputSystem<race::Press, Position>>(server, run_along);
}

TEST(Crossing, APredictedPlayerNeedsNoCorrection) {
  WorldRig rig(race::schema(), set_up_race);
  rig.add_server();
  rig.tick(30);
  rig.add_server();
  rig.add_server();
  rig.tick(40);
  Client& client = rig.join(rig.nodes.front(), "ann");
  race::Press press;
  const auto& prediction = client.scene().add_system<PredictionSystem<race::Press, Position>>(
      client, [&press](World& /*world*/, Entity /*entity*/) { return press; }, run_along);
  rig.tick(20);
  EntityId id;
  for (const auto& [entity, pad] : client.world().query<race::Pad>()) id = client.world().id_of(entity);

  press.run = 1;
  std::set<const WorldRig::Node*> owners;
  for (int tick = 0; tick < 200; ++tick, rig.tick()) {
    for (const WorldRig::Node* owner : rig.owners_of(id)) owners.insert(owner);
  }
  press.run = 0;
  rig.tick(20);
  EXPECT_EQ(owners.size(), 3U);
  EXPECT_EQ(prediction.corrections(), 0U);
  const World& world = rig.owners_of(id).at(0)->world();
  EXPECT_NEAR(world.get<Position>(world.entity_with(id)).x, 10 + 777.7, 0.01);
}

}  // namespace
}  // namespace mayfly::detail
