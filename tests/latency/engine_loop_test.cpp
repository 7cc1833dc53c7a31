#include "mayfly/players.h"
#include "race.h"

namespace mayfly {
namespace {

class EngineLoopLatency : public ::testing::Test, public Race {
 protected:
  /// Runs the client's frames as an engine does, and calls `in_frame` in each.
  void run_engine(Duration duration, const std::function<void()>& in_frame = {}) {
    run(duration, [&] {
      client.begin_frame();
      if (in_frame) in_frame();
      client.end_frame();
    });
  }

  Client& client = rig.add_client({.link_conditions = far_away(1)});
};

TEST_F(EngineLoopLatency, ARemoteEntityMovesSmoothly) {
  client.scene().add_system<InterpolationSystem<Position>>(client);
  const EntityId id = spawn(Position{});
  drive(server, id, race_speed);
  run_engine(5s);

  std::vector<double> strides;
  double last = shown(client, id);
  run_engine(2s, [&] { strides.push_back(shown(client, id) - std::exchange(last, shown(client, id))); });
  EXPECT_THAT(strides, each_between(0.8 * drawn_stride, 1.2 * drawn_stride));
}

TEST_F(EngineLoopLatency, AnInputMovesThePlayerAtOnceAndTheServerAgrees) {
  Press press;
  take_inputs();
  client.scene().add_system<InterpolationSystem<Position>>(client);
  RacePrediction& prediction = predict(client, press);
  run_engine(1s);
  const EntityId id = spawn(Position{}, Climb{}, Pad{});
  hand_pad(id, client);
  run_engine(1s);

  press.run = 1;
  run_engine(49ms);
  EXPECT_GT(shown(client, id), 0.1);
  EXPECT_EQ(read<Position>(server, id).x, 0);

  press.run = 0;
  run_engine(1s);
  EXPECT_GT(read<Position>(server, id).x, 0.1);
  EXPECT_EQ(read<Predicted<Position>>(client, id).value, read<Position>(server, id));
  EXPECT_EQ(prediction.corrections(), 0);

  prediction.set_enabled(false);
  run_engine(draw_period);
  EXPECT_FALSE(client.world().has<Predicted<Position>>(client.world().entity_with(id)));
}

TEST_F(EngineLoopLatency, TheEnginesOwnWriteIsShownInTheSameFrame) {
  client.scene().add_system<InterpolationSystem<Position>>(client);
  run_engine(1s);
  const EntityId id = spawn(Position{});
  world.assign_authority<Position>(world.entity_with(id), rig.connection_of(client));
  run_engine(2s);

  run_engine(draw_period, [&] { client.world().write<Position>(client.world().entity_with(id)).x = 5; });
  EXPECT_EQ(shown(client, id), 5);
}

TEST_F(EngineLoopLatency, AServersSystemsAreRefusedWhenTheyAreAddedToAClient) {
  EXPECT_MISUSE(client.scene().add_system<HistorySystem<Position>>(server), "HistorySystem<Position> is for a server");
  EXPECT_MISUSE((client.scene().add_system<InputSystem<Press, Position, Climb>>(server, step())), "is for a server");
  EXPECT_MISUSE(client.scene().add_system<PlayerSystem>(nullptr), "PlayerSystem is for a server");
}

}  // namespace
}  // namespace mayfly
