#include "looks.h"

#include <mayfly/interpolation.h>

#include <array>

namespace arena {

using mayfly::Circle;
using mayfly::Entity;
using mayfly::Graphics;
using mayfly::Interpolated;
using mayfly::Position;
using mayfly::Rect;
using mayfly::rgb;
using mayfly::Transform;
using mayfly::Vec2;
using mayfly::With;
using mayfly::Without;
using mayfly::World;
using mayfly::Write;

namespace {

enum Layer : std::uint8_t { Floor, Walls, Npcs, Cars, Flags, Tracers, Players, Weapons };

/// An entity that is drawn where, and while, it has an Interpolated<Position>.
struct Moving {};

/// How white a player is from a hit.
struct Flash {
  float strength = 0;
};

void show_tracer(World& world, Entity entity, Vec2 from, Vec2 to) {
  world.add(entity, Transform{from});
  world.add(entity, Graphics{{{mayfly::Line{to - from, 0.12}, rgb(0xFFF59D)}}, Tracers});
  mayfly::tween(world, entity, &Graphics::opacity, 0, {tracer_time, mayfly::ease::quad});
}

mayfly::Result<mayfly::Texture> make_flag(mayfly::SdlWindow& window) {
  constexpr std::string_view art =
      "|##....."
      "|#####.."
      "|#######"
      "|#####.."
      "|##....."
      "|......."
      "|......."
      "|.......";
  std::array<std::uint32_t, art.size()> pixels{};
  std::ranges::transform(art, pixels.begin(), [](char dot) {
    return dot == '#' ? 0xFFFF5252 : dot == '|' ? 0xFFECEFF1 : 0;
  });
  return window.make_texture(8, 8, pixels);
}

/// Adds graphics and effects to entities as they arrive and change.
class AddGraphics final : public mayfly::System {
 public:
  explicit AddGraphics(mayfly::Texture flag) : flag_(flag) {}

  void initialize(World& world) override {
    Graphics floor{{{Rect{Vec2{2 * half_width}}, rgb(0x1B2530)}}, Floor};
    for (int line = -4; line <= 4; ++line) {
      floor.drawings.push_back({Rect{{0.08, 2 * half_width}}, rgb(0x263442), {line * half_width / 5, 0}});
      floor.drawings.push_back({Rect{{2 * half_width, 0.08}}, rgb(0x263442), {0, line * half_width / 5}});
    }
    world.create_local(Transform{}, std::move(floor));
  }

  void update(World& world, const mayfly::Frame& /*frame*/) override {
    const mayfly::Body passive{mayfly::BodyType::Passive};
    for (auto [entity, wall] : world.query<Wall, Without<Graphics>>()) {
      world.add(entity, Graphics{{{Rect{on_ground(wall.size)}, rgb(0x546E7A)}}, Walls});
    }
    for (auto [npc] : world.query<With<Npc>, Without<Graphics>>()) {
      add_all(world, npc, Graphics{{{Circle{0.5}, rgb(0xC6FF00, 0.15F)}, {Circle{0.18}, rgb(0xC6FF00)}}, Npcs});
    }
    for (auto [flag] : world.query<With<Flag>, Without<Graphics>>()) {
      add_all(world, flag, Graphics{{{.form = mayfly::Sprite{flag_, {2, 2}}, .offset = {0.9, -1}}}, Flags}, passive,
              mayfly::Collider{.figure = Circle{reach - player_radius}, .group = player_collider.group});
    }
    for (auto [player] : world.query<With<Player>, Without<Graphics>>()) {
      add_all(world, player, Graphics{.z = Players}, passive, player_collider, Flash{});
    }
    add_moving_things(world);
    for (auto [entity, tracer, from] : world.query<Tracer, Position, With<mayfly::ComponentAdded<Tracer>>>()) {
      const bool was_predicted = world.has<mayfly::Predicted<Weapon>>(world.entity_with(tracer.shooter));
      if (!was_predicted) show_tracer(world, entity, on_ground(from), on_ground(tracer.end));
    }
    for (auto [player, flash] : world.query<Write<Flash>, With<mayfly::ReceivedEvents<Damaged>>>()) {
      flash.strength = 1;
      mayfly::tween(world, player, &Flash::strength, 0, {mayfly::Seconds{0.3}, mayfly::ease::out<mayfly::ease::cubic>});
    }
    for (auto [faded] : world.query<With<mayfly::TweensEnded>, Without<Position>>()) world.destroy(faded);
  }

 private:
  static void add_moving_things(World& world) {
    for (auto [car] : world.query<With<Car>, Without<Graphics>>()) {
      add_all(
          world, car,
          Graphics{{{Rect{{2 * car_radius, 1.9}}, rgb(0x8D6E63)}, {Rect{{0.3, 1.5}}, rgb(0xFFE082), {1.45, 0}}}, Cars});
    }
    for (auto [launcher] : world.query<With<Launcher>, Without<Graphics>>()) {
      add_all(world, launcher, Graphics{{{Rect{{1.3, 0.35}}, rgb(0x90A4AE)}}, Weapons});
    }
    for (auto [entity, rocket] : world.query<Rocket, Without<Graphics>>()) {
      const Vec2 tail = on_ground(rocket.velocity) * (-0.9 / rocket_speed);
      add_all(world, entity,
              Graphics{{{mayfly::Line{tail, 0.2}, rgb(0xFFAB40)}, {Circle{0.25}, rgb(0xFF5722)}}, Weapons});
    }
    for (auto [rocket, position] : world.query<Position, With<mayfly::DueEvents<Exploded>>>()) {
      const Entity blast = world.create_local(Transform{on_ground(position)},
                                              Graphics{{{Circle{blast_radius}, rgb(0xFF7043, 0.6F)}}, Weapons});
      mayfly::tween(world, blast, &Graphics::opacity, 0, {mayfly::Seconds{0.4}, mayfly::ease::quad});
    }
  }

  static void add_all(World& world, Entity entity, auto... components) {
    world.add(entity, Transform{});
    world.add(entity, Moving{});
    (world.add(entity, std::move(components)), ...);
  }

  mayfly::Texture flag_;
};

/// Updates transforms, player graphics and the camera before each draw.
class UpdateGraphics final : public mayfly::System {
 public:
  explicit UpdateGraphics(mayfly::GraphicsSystem& graphics)
      : System({.type = mayfly::SystemType::Draw}), graphics_(graphics) {}

  void update(World& world, const mayfly::Frame& /*frame*/) override {
    for (auto [entity, graphics] : world.query<Write<Graphics>, With<Moving>, Without<Interpolated<Position>>>())
      graphics.visible = false;
    for (auto [entity, graphics, transform, shown] :
         world.query<Write<Graphics>, Write<Transform>, Interpolated<Position>, With<Moving>>()) {
      const Entity owner = world.has<Launcher>(entity) ? mayfly::parent_of(world, entity) : Entity{};
      graphics.visible = !owner || world.has<Health>(owner);
      transform.position = on_ground(shown.value);
    }
    for (auto [entity, transform, shown] :
         world.query<Write<Transform>, Interpolated<mayfly::Rotation>, Without<Player>, Without<Flag>>()) {
      const Vec2 forward = on_ground(shown.value.value * mayfly::Vec3{.x = 1});
      transform.rotation = std::atan2(forward.y, forward.x);
    }
    for (auto [player, graphics, weapon] : world.query<Write<Graphics>, Interpolated<Weapon>>()) {
      draw_player(world, player, weapon.value, graphics);
    }

    const Vec2 screen = graphics_.renderer().size();
    graphics_.camera = {.zoom = std::min(screen.x, screen.y) / (2 * half_width + 14)};
    for (auto [me, transform] : world.query<Transform, mayfly::Authoritative<Steering>>()) {
      graphics_.camera = {transform.position, screen.y / (2 * weapon_range + 6)};
    }
  }

 private:
  static void draw_player(const World& world, Entity player, const Weapon& weapon, Graphics& graphics) {
    const Health* health = world.find<Health>(player);
    graphics.visible = graphics.visible && health != nullptr;
    if (health == nullptr) return;
    const double share = static_cast<double>(health->current) / full_health;
    graphics.drawings = {
        {mayfly::Line{mayfly::rotated({player_radius + 0.5, 0}, weapon.aim.radians), 0.28}, rgb(0xCFD8DC)},
        {Circle{player_radius}, glm::mix(color_of(world, player), rgb(0xFFFFFF), world.get<Flash>(player).strength)},
        {Rect{{2, 0.25}}, rgb(0x000000, 0.6F), {0, -1.3}},
        {Rect{{2 * share, 0.25}}, rgb(share > 0.4 ? 0x66BB6A : 0xEF5350), {share - 1, -1.3}},
        {mayfly::Text{world.get<Player>(player).name, 0.6}, rgb(0xECEFF1), {0, -1.9}}};
  }

  mayfly::GraphicsSystem& graphics_;
};

}  // namespace

mayfly::Result<> add_looks(mayfly::Client& client, mayfly::SdlWindow& window, mayfly::GraphicsSystem& graphics) {
  const mayfly::Result<mayfly::Texture> flag = make_flag(window);
  if (!flag) return flag.error();
  mayfly::Scene& scene = client.scene();
  scene.add_system<mayfly::InterpolationSystem<Weapon>>(client);
  scene.add_system<mayfly::DueEventSystem<Exploded>>(client);
  scene.add_system<mayfly::TweenSystem>();
  scene.add_system<AddGraphics>(*flag);
  scene.add_system<UpdateGraphics>(graphics);
  return {};
}

void show_shot(World& world, Vec2 from, Vec2 to) { show_tracer(world, world.create_local(), from, to); }

mayfly::Color color_of(const World& world, Entity player) {
  constexpr std::array<std::uint32_t, 6> others{0xFF8A65, 0xBA68C8, 0xFFD54F, 0x81C784, 0xF06292, 0xA1887F};
  return rgb(world.has_authority<Steering>(player) ? 0x29B6F6 : others[world.id_of(player).value % others.size()]);
}

}  // namespace arena
