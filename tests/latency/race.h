#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "mayfly/history.h"
#include "mayfly/inputs.h"
#include "mayfly/interpolation.h"
#include "mayfly/prediction.h"
#include "mayfly/testing.h"
#include "race.mayfly.h"
#include "support/misuse.h"
#include "support/seeds.h"

namespace mayfly {

using namespace std::chrono_literals;
using race::Burst;
using race::Climb;
using race::Gun;
using race::Pad;
using race::Pose;
using race::Press;
using race::Shell;
using RacePrediction = PredictionSystem<Press, Position, Climb>;

/// Its strides fall between the steps of Position's precision.
inline constexpr double race_speed = 7.77;

/// A round trip of 150 ms, and up to 30 ms more each way.
inline LinkConditions far_away(std::uint64_t seed) { return {.delay = 75ms, .jitter = 30ms, .seed = seed}; }

/// A server, and clients that draw 143 times a second.
class Race {
 public:
  static constexpr Duration draw_period = 7ms;

  explicit Race(ServerOptions options = {}) : rig(race::schema(), std::move(options)) {}

  Client& join(LinkConditions link, InterpolationOptions<Position> options = {}, ClientOptions client_options = {}) {
    client_options.link_conditions = link;
    Client& client = *clients.emplace_back(&rig.add_client(client_options));
    client.scene().add_system<InterpolationSystem<Position>>(client, options);
    for (int tries = 0; tries < 1000 && !client.synchronized(); ++tries) run(draw_period);
    return client;
  }

  /// Calls `after_drawing` each time that the clients have drawn.
  void run(Duration duration, const std::function<void()>& after_drawing = {}) {
    for (const TimePoint end = rig.now() + duration; rig.now() < end && !::testing::Test::HasFatalFailure();) {
      for (Duration waited{}; waited < draw_period; waited += 1ms) {
        rig.advance(1ms);
        server.step();
      }
      for (Client* client : clients) client->step();
      if (after_drawing) after_drawing();
    }
  }

  EntityId spawn(auto... components) { return world.id_of(world.spawn(components...)); }

  /// Has a peer move an entity along x in each frame in which it may.
  void drive(Peer& peer, EntityId id, const double& speed) {
    peer.scene()
        .on<UpdateFrame>([&peer, id, &speed](const Frame& frame) {
          const Entity entity = peer.world().entity_with(id);
          if (peer.world().has_authority<Position>(entity))
            peer.world().write<Position>(entity).x += speed * frame.dt.count();
        })
        .detach();
  }

  template <class T>
  static const T& read(Peer& peer, EntityId id) {
    return peer.world().get<T>(peer.world().entity_with(id));
  }
  static double shown(Client& client, EntityId id) { return read<Interpolated<Position>>(client, id).value.x; }

  /// How far along x each drawing has moved it.
  std::vector<double> watch(Client& client, EntityId id, Duration duration) {
    std::vector<double> strides;
    double last = shown(client, id);
    run(duration, [&] { strides.push_back(shown(client, id) - std::exchange(last, shown(client, id))); });
    return strides;
  }

  StepFunction<Press, Position, Climb> step() {
    return [this](const InputStep& step, const Press& press, Position& position, Climb& climb) {
      const double dt = step.dt().count();
      position.x += press.run * race_speed * dt + (press.blink ? 4 : 0);
      if (press.jump && position.y == 0) climb.speed = 5;
      position.y = std::max(position.y + climb.speed * dt, 0.0);
      climb.speed = position.y > 0 ? climb.speed - static_cast<float>(9.81 * dt) : 0;
      ++steps[step.run()];
      if (press.shoot_at) step.once([&](World&) { on_shot(step, press, position); });
    };
  }

  void take_inputs(InputOptions options = {}) {
    server.scene().add_system<InputSystem<Press, Position, Climb>>(server, step(), options);
  }

  RacePrediction& predict(Client& client, const Press& press, PredictionOptions options = {}) {
    return client.scene().add_system<RacePrediction>(
        client, [&press](World&, Entity) { return press; }, step(), options);
  }

  void hand_pad(EntityId id, Client& client) {
    world.assign_authority<Pad>(world.entity_with(id), rig.connection_of(client));
  }

  EntityId spawn_runner(Client& client) {
    const EntityId id = spawn(Position{}, Climb{}, Pad{});
    hand_pad(id, client);
    run(500ms);
    return id;
  }

  std::map<InputStep::Run, int> steps;
  std::function<void(const InputStep&, const Press&, const Position&)> on_shot;
  testing::Rig rig;
  Server& server = rig.server();
  World& world = server.world();
  std::vector<Client*> clients;
};

/// What a drawing at `race_speed` moves.
inline constexpr double drawn_stride = race_speed * Seconds(Race::draw_period).count();

inline auto each_between(double least, double most) {
  return ::testing::AllOf(::testing::Not(::testing::IsEmpty()),
                          ::testing::Each(::testing::AllOf(::testing::Ge(least), ::testing::Le(most))));
}

}  // namespace mayfly
