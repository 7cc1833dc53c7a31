// A minute of the arena at a round trip of 150 ms with jitter, as a driver, a passenger and a gunner see it.

#include <gmock/gmock.h>
#include <mayfly/testing.h>

#include <deque>

#include "car.h"
#include "game_server.h"
#include "player_systems.h"

namespace arena {
namespace {

using namespace mayfly;
using namespace std::chrono_literals;

struct RocketCounts final : System {
  RocketCounts() : System({.priority = priority::lowest}) {}
  void update(World& world, const Frame&) override {
    for (auto [rocket] : world.query<With<PredictedSpawn>>()) predicted.insert(rocket);
    for (auto [rocket] : world.query<With<EntityAdded>>()) matched += int(predicted.contains(rocket));
  }
  std::set<Entity> predicted;
  int matched = 0;
};

struct Screen {
  Screen(mayfly::testing::Rig& rig, const std::string& name, double rate, std::uint64_t seed)
      : client(rig.add_client({.join_payload = name,
                               .loop = {.frames_per_second = rate},
                               .link_conditions = {.delay = 60ms, .jitter = 30ms, .seed = seed}})),
        prediction(add_player_systems(client,
                                      [this](World&, Entity) {
                                        return std::exchange(
                                            input, {.run = input.run, .target = input.target, .launch = input.launch});
                                      },
                                      {add_walls(client.scene()), {}})) {}

  std::optional<WorldPose> pose(EntityId id) {
    const Entity entity = client.world().entity_with(id);
    const std::optional<Position> position = shown_at(client.world(), entity);
    if (!position) return std::nullopt;
    return WorldPose{*position, client.world().get<Interpolated<Rotation>>(entity).value.value};
  }

  Input input;
  Client& client;
  const PlayerPrediction& prediction;
  RocketCounts& rockets = client.scene().add_system<RocketCounts>();
};

class Arena : public ::testing::TestWithParam<int> {
 protected:
  Arena() {
    host_arena(rig.server(), {.players = 3, .damage = 0}, no_commentary);
    for (const char* name : {"driver", "passenger", "gunner"})
      screens.emplace_back(rig, name, GetParam(), screens.size() + 1);
    run(3s);
    car = world.id_of(std::get<0>(*world.query<Car>().begin()));
    for (auto [entity, player] : world.query<Player>()) players[player.name] = world.id_of(entity);
    world.write<Position>(world.entity_with(players["driver"])) = {.x = -4, .z = 2};
    world.write<Position>(world.entity_with(players["passenger"])) = {.x = -4, .z = -2};
    run(1s);
  }

  void run(Duration duration, const std::function<void()>& after_drawing = {}) {
    for (const TimePoint end = rig.now() + duration; rig.now() < end;) {
      rig.advance(Duration{1s} / GetParam());
      rig.server().step();
      for (Screen& screen : screens) screen.client.step();
      if (after_drawing) after_drawing();
    }
  }

  /// The highest speed at which any screen draws either rider.
  double top_speed(Duration duration) {
    std::map<std::pair<Screen*, std::uint64_t>, Position> last;
    double top = 0;
    const auto look = [&] {
      for (Screen& screen : screens) {
        for (const char* name : {"driver", "passenger"}) {
          const Position now = screen.pose(players[name]).value().position;
          Position& before = last.try_emplace({&screen, players[name].value}, now).first->second;
          top = std::max(top, length(now - std::exchange(before, now)) * GetParam());
        }
      }
    };
    look();
    run(duration, look);
    return top;
  }

  std::ostream no_commentary{nullptr};
  std::deque<Screen> screens;
  mayfly::testing::Rig rig{schema(), {.authenticate = check_name}};
  World& world = rig.server().world();
  EntityId car;
  std::map<std::string, EntityId> players;
};

TEST_P(Arena, RidersStayInTheirSeatsAndRocketsAreMatched) {
  Screen& driver = screens[0];
  Screen& passenger = screens[1];
  Screen& gunner = screens[2];
  // Two metres in a fifth of a second is a glide. In one frame it would be 120 m/s or more.
  constexpr double gliding_speed = 20;
  for (Screen* rider : {&driver, &passenger}) {
    rider->input.board = true;
    EXPECT_LT(top_speed(1s), gliding_speed);
  }
  const std::uint64_t corrections = driver.prediction.corrections() + passenger.prediction.corrections();

  double worst = 0;
  double travelled = 0;
  Position before = world.get<Position>(world.entity_with(car));
  gunner.input = {.target = Vec3{}, .launch = true};
  run(60s, [&] {
    const double time = Seconds(rig.now().time_since_epoch()).count();
    driver.input.run = make_vec3(std::cos(time), 0, std::sin(time * 1.3));
    gunner.input.run = make_vec3(std::sin(time * 2), 0, std::cos(time / 2));
    for (Screen& screen : screens) {
      for (const auto& [name, seat] : {std::pair("driver", car_seats[0]), {"passenger", car_seats[1]}})
        worst = std::max(
            worst, length(screen.pose(players[name])->position - screen.pose(car)->place({.offset = seat}).position));
    }
    const Position now = world.get<Position>(world.entity_with(car));
    travelled += length(now - std::exchange(before, now));
  });
  gunner.input = {};
  EXPECT_GT(travelled, 200);
  EXPECT_LT(worst, 0.01);
  EXPECT_EQ(driver.prediction.corrections() + passenger.prediction.corrections(), corrections);

  for (Screen* rider : {&passenger, &driver}) {
    rider->input.board = true;
    EXPECT_LT(top_speed(1s), car_speed + gliding_speed);
  }
  EXPECT_THAT(children_of(world, world.entity_with(car)), ::testing::IsEmpty());
  EXPECT_GE(gunner.rockets.predicted.size(), 40U);
  EXPECT_GE(gunner.rockets.matched, 0.99 * double(gunner.rockets.predicted.size()));
  std::cout << "furthest from a seat: " << worst << " m, over " << travelled
            << " m; rockets matched: " << gunner.rockets.matched << " of " << gunner.rockets.predicted.size() << '\n';
}

INSTANTIATE_TEST_SUITE_P(AtAFrameRate, Arena, ::testing::Values(60, 144));

}  // namespace
}  // namespace arena
