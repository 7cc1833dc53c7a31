// Players predict shots and change parents at random, over links that break, while control changes hands and everything
// crosses the edges of views.

#include <mayfly/fog.h>

#include <list>

#include "latency/race.h"
#include "support/log.h"

namespace mayfly::simulator {
namespace {

using std::chrono::milliseconds;
using Coverage = std::map<std::string, int>;

/// Follows each of a client's predicted entities to its end, and checks each frame's families.
class Watcher final : public System {
 public:
  explicit Watcher(Coverage& coverage) : System({.priority = priority::lowest}), coverage_(coverage) {}

  void update(World& world, const Frame&) override {
    for (auto [connection, end] : world.query<Disconnected>()) FAIL() << to_string(end.reason) << ": " << end.message;
    for (auto [shell, details] : world.query<Shell, With<EntityAdded>>()) {
      const auto predicted = open.extract(shell);
      if (predicted) ASSERT_EQ(details.input, predicted.mapped()) << "another shot's entity took it over";
      coverage_["a match"] += predicted ? 1 : 0;
    }
    for (auto [shell, removed] : world.query<EntityRemoved>()) {
      if (open.erase(shell) != 0) ++coverage_[std::string(to_string(removed.reason))];
    }
    for (auto [shell, details] : world.query<Shell, With<PredictedSpawn>>()) open.emplace(shell, details.input);
    for (const auto& [shell, input] : open) ASSERT_TRUE(world.exists(shell)) << "it went without a word";
    for (auto [child, link] : world.query<Parent>()) {
      if (link.entity.value == 0 || link.own_interest || link.own_lifetime) continue;
      ASSERT_TRUE(parent_of(world, child)) << "entity " << world.id_of(child).value << " is here without its parent";
      ++coverage_["a child in view"];
    }
    for (auto [child, removed] : world.query<EntityRemoved, With<Parent>>())
      coverage_["a child that left a view"] += removed.reason == RemovalReason::OutOfView ? 1 : 0;
  }

  std::map<Entity, std::uint64_t> open;

 private:
  Coverage& coverage_;
};

class Action {
 public:
  Action(std::uint32_t seed, Coverage& coverage) : dice_(seed), coverage_(coverage) {
    Server& server = rig_.server();
    server.scene().add_system<InputSystem<Press, Position>>(server, step());
    server.scene().add_system<HistorySystem<Position>>(server);
    if (dice_.one_in(2)) {
      server.scene().add_system<FogSystem<With<Climb>>>(
          server, [this](const World& world, Entity connection, Entity entity) {
            return (world.id_of(entity).value + connection.index + fog_shift_) % 4 != 0;
          });
    }
    for (int count = 0; count < 3; ++count) {
      bodies_.push_back(world_.spawn(somewhere(), Pad{}, Parent{.own_lifetime = true}));
      add_player();
    }
    // A link that breaks before the handshake has no session to resume.
    for (Player& player : players_) EXPECT_TRUE(rig_.run_until([&] { return player.client.synchronized(); }));
  }

  void run() {
    for (int tick = 0; tick < 400 && !::testing::Test::HasFailure(); ++tick) {
      for (Player& player : players_) disturb(player);
      change_world();
      rig_.tick();
      check_places();
    }
    is_calm_ = true;
    for (Player& player : players_) {
      rig_.link(player.client).release();
      if (const Entity connection = rig_.connection_of(player.client)) rig_.server().set_budget(connection, 0);
    }
    rig_.tick(300);
    for (Player& player : players_) {
      EXPECT_THAT(rig_.differences(player.client), ::testing::IsEmpty());
      EXPECT_THAT(player.watcher.open, ::testing::IsEmpty());
      check_screen(player.client.world());
    }
  }

 private:
  struct Player {
    Client& client;
    Watcher& watcher;
    bool was_reconnecting = false;
  };

  Position somewhere() { return {dice_.below(40) - 20.0, 0, dice_.below(40) - 20.0}; }

  StepFunction<Press, Position> step() {
    return [this](const InputStep& step, const Press& press, Position& position) {
      if (press.run != 0) position.x = std::clamp(position.x + press.run * 30 * step.dt().count(), -25.0, 25.0);
      const bool is_jammed = step.run() == InputStep::Run::OnServer && press.stamp.tick % 7 == 0;
      if (!press.shoot_at || is_jammed) return;
      const Entity shell = step.spawn(Shell{press.stamp.tick}, position);
      if (step.run() == InputStep::Run::OnServer) things_.push_back(shell);
    };
  }

  void add_player() {
    Client& client = rig_.add_client({.loop = {.frames_per_second = 30.0 + dice_.below(100)},
                                      .timeout = 1s,
                                      .link_conditions = {.delay = milliseconds{dice_.below(60)},
                                                          .jitter = milliseconds{dice_.below(40)},
                                                          .seed = dice_.bits(),
                                                          .datagram_loss = 0.05}});
    client.scene().add_system<InterpolationSystem<Position>>(client, InterpolationOptions<Position>{.teleports = {3}});
    const auto pilot = [this](World&, Entity) {
      if (is_calm_) return Press{};
      return Press{.run = float(dice_.below(3) - 1),
                   .shoot_at = dice_.one_in(12) ? std::optional(Point{}) : std::nullopt};
    };
    client.scene().add_system<PredictionSystem<Press, Position>>(client, pilot, step(),
                                                                 PredictionOptions{.max_lead = 3s});
    players_.push_back({client, client.scene().add_system<Watcher>(coverage_)});
  }

  void disturb(Player& player) {
    testing::Link link = rig_.link(player.client);
    if (dice_.one_in(120)) link.cut();
    if (dice_.one_in(100)) link.hold(static_cast<testing::Direction>(1 + dice_.below(3)));
    if (dice_.one_in(25)) link.release();
    const bool is_reconnecting = player.client.state() == ClientState::Reconnecting;
    coverage_["a resume"] += std::exchange(player.was_reconnecting, is_reconnecting) && !is_reconnecting ? 1 : 0;

    const Entity connection = rig_.connection_of(player.client);
    if (!connection) return;
    if (dice_.one_in(60)) {
      world_.assign_authority<Pad>(dice_.pick(bodies_), connection);
      ++coverage_["a handover"];
    }
    if (dice_.one_in(100)) rig_.server().set_budget(connection, dice_.below(3) * 40);
    if (dice_.one_in(150)) rig_.server().set_attributes(connection, {dice_.one_in(2) ? "red" : "blue"});
    if (dice_.one_in(50)) {
      const InterestQuery near{.constraint = {.sphere = Sphere{.radius = 5.0 + dice_.below(15), .relative = true}},
                               .max_rate = 5.0 * dice_.below(2)};
      const InterestQuery far{.constraint = {.components = component_ids<Gun>()}};
      rig_.server().set_interest(connection, dice_.one_in(3) ? std::vector{near, far} : std::vector{near},
                                 dice_.pick(bodies_));
    }
  }

  void change_world() {
    std::erase_if(things_, [this](Entity thing) { return !world_.alive(thing); });
    while (things_.size() < 12)
      things_.push_back(dice_.one_in(4) ? world_.spawn(Climb{}) : world_.spawn(somewhere(), Rotation{}));
    if (things_.size() > 24 || dice_.one_in(10)) world_.destroy(dice_.pick(things_));
    if (dice_.one_in(20)) ++fog_shift_;
    for (int count = 0; count < 3; ++count) {
      if (const Entity thing = dice_.pick(things_); world_.alive(thing)) change_thing(thing);
    }
    if (dice_.one_in(30)) attach(dice_.pick(bodies_), /*outlives=*/true);
    if (dice_.one_in(10)) world_.write<Parent>(dice_.pick(bodies_)).entity = {};
  }

  void change_thing(Entity thing) {
    if (world_.has<Position>(thing))
      dice_.one_in(8) ? world_.write<Position>(thing) = somewhere() : world_.write<Position>(thing) += {.z = 1};
    if (world_.has<Rotation>(thing)) world_.write<Rotation>(thing).value = rotation_about({.y = 1}, dice_.below(7));
    if (dice_.one_in(6)) attach(thing, dice_.one_in(6));
    if (dice_.one_in(20)) world_.remove<Parent>(thing);
    if (dice_.one_in(30)) dice_.one_in(2) ? world_.remove<Gun>(thing) : void(world_.add<Gun>(thing));
    if (dice_.one_in(30)) world_.add<Climb>(thing);
    if (dice_.one_in(40)) world_.add(thing, Access{{.any_of = {"red"}}});
    if (dice_.one_in(15)) world_.remove<Access>(thing);
  }

  void attach(Entity child, bool outlives) {
    const Entity parent = dice_.one_in(4) ? dice_.pick(bodies_) : dice_.pick(things_);
    const Parent link{.entity = world_.id_of(parent),
                      .offset = {.x = float(dice_.below(10))},
                      .own_position = dice_.one_in(8),
                      .own_interest = outlives || dice_.one_in(8),
                      .own_access = outlives,
                      .own_lifetime = outlives};
    try {
      world_.add(child, link);
    } catch (const UsageError&) {
      ++coverage_["a cycle"];
    }
  }

  void check_places() {
    for (auto [child, position] : world_.query<Position, With<Parent>>())
      ASSERT_LT(length(world_pose(world_, child)->position - position), 0.05) << world_.id_of(child).value;
  }

  void check_screen(const World& world) {
    for (auto [entity, shown] : world.query<Interpolated<Position>>()) {
      ASSERT_TRUE(world.alive(entity));
      EXPECT_LT(length(world_pose(world, entity).value().position - shown.value), 0.05) << world.id_of(entity).value;
    }
    for (auto [entity] : world.query<With<Position>>()) EXPECT_TRUE(world.has<Interpolated<Position>>(entity));
  }

  Dice dice_;
  Coverage& coverage_;
  bool is_calm_ = false;
  unsigned fog_shift_ = 0;
  std::vector<Entity> bodies_;
  std::vector<Entity> things_;
  testing::Rig rig_{race::schema(),
                    {.url = dice_.one_in(2) ? "tcp://127.0.0.1:0" : "quic://127.0.0.1:0",
                     .timeout = 1s,
                     .interest_cell_size = 3.0 + dice_.below(20),
                     .logger = Log::silent()}};
  World& world_ = rig_.server().world();
  std::list<Player> players_;
};

TEST(Simulator, FamiliesAndPredictedSpawnsSurviveResumesHandoversAndTheEdgesOfViews) {
  Coverage coverage;
  const std::vector<std::uint32_t> all = seeds(40);
  for (const std::uint32_t seed : all) {
    EXPECT_NO_THROW(Action(seed, coverage).run());
    ASSERT_FALSE(HasFailure()) << "To repeat it: MAYFLY_SEED=" << seed << " build/tests/bin/action_simulator";
  }
  for (const auto& [what, count] : coverage) std::cout << what << ": " << count << '\n';
  if (all.size() < 40) return;
  for (const char* what : {"a match", "Mispredicted", "InputDropped", "a resume", "a handover", "a cycle",
                           "a child in view", "a child that left a view"})
    EXPECT_GT(coverage[what], 0) << what;
}

}  // namespace
}  // namespace mayfly::simulator
