#include <mayfly/history.h>
#include <mayfly/inputs.h>
#include <mayfly/interpolation.h>
#include <mayfly/prediction.h>

#include <algorithm>
#include <optional>

#include "game.mayfly.h"

namespace game::latency_page {

using mayfly::Position;

void draw_at(const Position& position);
void fire(mayfly::World& world, mayfly::Entity shooter, const Input& input);
void spawn_sparks(mayfly::Entity entity, int count);
Input read_gamepad(mayfly::World& world, mayfly::Entity entity);

struct DrawEntities : mayfly::System {
  DrawEntities() : System({.type = mayfly::SystemType::Draw}) {}

  void update(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    for (auto [entity, shown] : world.query<mayfly::Interpolated<Position>>()) draw_at(shown.value);
  }
};

void add_interpolation(mayfly::Client& client) {
  const mayfly::InterpolationOptions<Position> options{.teleports = {.farther_than = 3}};
  client.scene().add_system<mayfly::InterpolationSystem<Position>>(client, options);
  client.scene().add_system<DrawEntities>();
}

struct Sparks : mayfly::System {
  void update(mayfly::World& world, const mayfly::Frame& /*frame*/) override {
    for (auto [entity, hits] : world.query<mayfly::DueEvents<Damaged>>())
      for (const Damaged& hit : hits) spawn_sparks(entity, hit.amount);
  }
};

void add_sparks(mayfly::Client& client) {
  client.scene().add_system<mayfly::DueEventSystem<Damaged>>(client);
  client.scene().add_system<Sparks>();
}

void step_player(const mayfly::InputStep& step, const Input& input, Position& position, Weapon& weapon) {
  position.x += std::clamp(input.run, -1, 1) * 8 * step.dt().count();
  if (weapon.reload_ticks != 0) --weapon.reload_ticks;
  if (!input.fire || weapon.reload_ticks != 0) return;
  weapon.reload_ticks = 25;
  step.once([&](mayfly::World& world) { fire(world, step.entity(), input); });
}

void add_inputs(mayfly::Server& server) {
  server.scene().add_system<mayfly::InputSystem<Input, Position, Weapon>>(server, step_player);
}

void add_prediction(mayfly::Client& client) {
  client.scene().add_system<mayfly::PredictionSystem<Input, Position, Weapon>>(client, read_gamepad, step_player);
}

void step_gunner(const mayfly::InputStep& step, const Input& input, Position& position) {
  if (input.fire) step.spawn(Rocket{.velocity = {.x = 20}}, position);
}

// Add this to both sides. A client's query matches only its predicted rockets, which it may write.
struct FlyRockets : mayfly::System {
  void update(mayfly::World& world, const mayfly::Frame& frame) override {
    for (auto [entity, position, rocket] : world.query<mayfly::Write<Position>, Rocket>())
      position += rocket.velocity * frame.dt.count();
  }
};

void step_driver(const mayfly::InputStep& step, const Input& input, Position& /*position*/, mayfly::Parent& seat) {
  const mayfly::Entity car = step.world().entity_with(seat.entity);
  if (auto* position = step.write<Position>(car)) position->x += std::clamp(input.run, -1, 1) * 20 * step.dt().count();
}

using History = mayfly::HistorySystem<Position, mayfly::With<Player>>;

const History& add_history(mayfly::Server& server) { return server.scene().add_system<History>(server); }

std::optional<Position> seen_by_shooter(const History& history, mayfly::Entity target, const Input& shot) {
  return history.at(target, shot.stamp.view_tick);
}

}  // namespace game::latency_page
