#include "game_server.h"

#include <mayfly/players.h>

#include <algorithm>
#include <random>
#include <string>

#include "flag_system.h"
#include "movement.h"
#include "npc_system.h"
#include "shooting.h"

namespace arena {
namespace {

using mayfly::Entity;
using mayfly::Frame;
using mayfly::Position;
using mayfly::Seconds;
using mayfly::System;
using mayfly::With;
using mayfly::Without;
using mayfly::World;
using mayfly::Write;

/// A local component that links a player to its connection.
struct Seat {
  Entity connection;
};

/// The player is at its respawn point, and waits until clients' interpolation and the history show it there.
struct Placed {};

/// Everything but distant tracers. The player may read it, which lets the debug overlay draw it.
std::pair<mayfly::Interest, mayfly::Access> interest_of(const mayfly::Identity& identity) {
  const mayfly::Constraint is_tracer{.components = mayfly::component_ids<Tracer>()};
  const mayfly::Constraint is_near{.cylinder = {{.radius = tracer_range, .relative = true}}};
  mayfly::Access access;
  mayfly::set_readers<mayfly::Interest>(access, mayfly::only(identity));
  constexpr std::uint32_t pilot = mayfly::component_id<Steering>;
  return {{{{pilot, {.none_of = {is_tracer}}}, {pilot, is_near}}}, access};
}

void build_walls(World& world) {
  const auto build = [&world](mayfly::Vec2 centre, mayfly::Vec2 size) {
    // Four copies, each rotated by a quarter turn.
    for (int quarter = 0; quarter < 4; ++quarter) {
      world.spawn(Wall{to_vec3(size)}, position_at(centre));
      centre = {-centre.y, centre.x};
      size = {size.y, size.x};
    }
  };
  build({0, half_width + 0.5}, {2 * half_width + 2, 1});
  build({3, 8}, {8, 1});
  build({15, 15}, {4, 4});
  build({-2, 18}, {0.4, 6});
}

Entity spawn_player(World& world, Entity connection, const mayfly::Identity& identity) {
  if (phase_of(world) > Match::Phase::PLAYING || identity.has("spectator")) return {};
  const auto [interest, access] = interest_of(identity);
  const Entity player = world.spawn(Player{.name = identity.name}, Position{}, mayfly::Rotation{}, mayfly::Parent{},
                                    Weapon{}, Steering{}, interest, access, Seat{connection});
  world.spawn(Launcher{}, mayfly::Parent{.entity = world.id_of(player), .offset = {.x = 0.2F, .z = 0.8F}});
  world.assign_authority<Steering>(player, connection);
  return player;
}

class Spawning final : public System {
 public:
  Spawning(const mayfly::CollisionSystem& walls, std::uint64_t seed, int npc_count)
      : walls_(walls), random_(seed), npc_count_(npc_count) {}

  void initialize(World& world) override {
    build_walls(world);
    world.spawn(Car{}, Position{.x = -4}, mayfly::Rotation{});
    mayfly::Access access;
    mayfly::set_writers<Npc, Position>(access, {.any_of = {"worker"}});
    for (int npc = 0; npc < npc_count_; ++npc)
      world.spawn(Npc{}, Position{.x = anywhere_(random_), .z = anywhere_(random_)}, access);
  }

  void update(World& world, const Frame& /*frame*/) override {
    if (phase_of(world) > Match::Phase::PLAYING) return;
    for (auto [player, position] : world.query<Write<Position>, With<Player>, Without<Health>, Without<Down>>()) {
      if (world.has<Placed>(player)) {
        world.remove<Placed>(player);
        world.add(player, Health{full_health});
        continue;
      }
      position = position_at(walls_.slide(player_collider, {{anywhere_(random_), anywhere_(random_)}}, {}).position);
      world.add<Placed>(player);
      world.add(player, Down{placing_time});
    }
  }

 private:
  const mayfly::CollisionSystem& walls_;
  std::mt19937_64 random_;
  int npc_count_;
  std::uniform_real_distribution<double> anywhere_{-half_width, half_width};
};

/// Keeps authority over the flag with whoever carries it.
class FlagAuthority final : public System {
 public:
  explicit FlagAuthority(std::ostream& commentary) : commentary_(commentary) {}

  void update(World& world, const Frame& /*frame*/) override {
    for (auto [entity, flag] : world.query<Flag>()) {
      const Entity carrier = world.entity_with(flag.carrier);
      const bool carried = standing_at(world, carrier) != nullptr && phase_of(world) == Match::Phase::PLAYING;
      const Entity holder = carried ? world.get<Seat>(carrier).connection : world.connection();
      world.assign_authority<Flag, Position, mayfly::Parent>(entity, holder);
      if (std::exchange(holder_, holder) != holder && carried) {
        commentary_ << world.get<Player>(carrier).name << " has the flag\n";
      }
    }
  }

 private:
  std::ostream& commentary_;
  Entity holder_;
};

class Referee final : public System {
 public:
  Referee(mayfly::Server& server, const MatchOptions& options, std::ostream& commentary)
      : System({.priority = mayfly::priority::lowest}), server_(server), options_(options), commentary_(commentary) {}

  void initialize(World& world) override {
    match_ = world.spawn(Match{});
    world.spawn(Flag{}, Position{}, mayfly::Parent{.own_lifetime = true});
    if (world.query<Leaderboard>().empty()) world.spawn(Leaderboard{}, mayfly::Persistent{});
  }

  void update(World& world, const Frame& frame) override {
    Match::Phase& phase = world.write<Match>(match_).phase;
    if (phase == Match::Phase::WAITING && world.query<Player>().count() >= options_.players) {
      phase = Match::Phase::PLAYING;
      started_at_ = frame.time;
      commentary_ << "the match begins\n";
    } else if (phase == Match::Phase::PLAYING && options_.length > Seconds{} &&
               frame.time >= started_at_ + options_.length) {
      phase = Match::Phase::ENDING;
      for (auto [player, seat] : world.query<Seat>()) {
        world.assign_authority<Steering>(player, world.connection());
        world.tie(player, world.connection());
        // A player's queries apply only while it controls Steering, and every client must see the final state.
        server_.set_interest(seat.connection, {mayfly::InterestQuery{}});
      }
      for (auto [npc, details] : world.query<Npc>()) world.assign_authority<Npc, Position>(npc, world.connection());
    } else if (phase == Match::Phase::ENDING && is_still(world)) {
      phase = Match::Phase::OVER;
      commentary_ << "the match is over\nstate " << std::hex << world.checksum() << std::dec << '\n';
    } else if (phase == Match::Phase::OVER && !has_audience(world)) {
      server_.close();
    }
  }

 private:
  template <class T>
  static bool writes_every(const World& world) {
    return world.query<mayfly::Authoritative<T>>().count() == world.query<T>().count();
  }

  static bool is_still(const World& world) {
    return writes_every<Position>(world) && writes_every<Steering>(world) && world.query<Tracer>().empty() &&
           world.query<Rocket>().empty();
  }

  static bool has_audience(const World& world) {
    return std::ranges::any_of(world.query<mayfly::Avatar>(),
                               [](const auto& match) { return bool(std::get<1>(match).player); });
  }

  mayfly::Server& server_;
  MatchOptions options_;
  std::ostream& commentary_;
  Entity match_;
  Seconds started_at_{};
};

}  // namespace

mayfly::Result<mayfly::Identity> check_name(const mayfly::JoinRequest& request) {
  const std::string& name = request.identity ? request.identity->name : request.payload;
  if (name.empty() || name.size() > 24 ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    return mayfly::Error{mayfly::ErrorCode::PermissionDenied, "a name is 1 to 24 of a-z, 0-9 and -"};
  }
  return request.identity.value_or(mayfly::Identity{name});
}

mayfly::Result<mayfly::Identity> check_name_and_trust(const mayfly::JoinRequest& request) {
  mayfly::Result<mayfly::Identity> asked = mayfly::grant_what_is_asked(request);
  if (asked->name.empty()) return mayfly::Identity{.attributes = {"spectator"}};
  const mayfly::Result<mayfly::Identity> named = check_name({asked->name});
  return named ? asked : named;
}

void host_arena(mayfly::Server& server, const MatchOptions& options, std::ostream& commentary) {
  mayfly::Scene& scene = server.scene();
  scene.add_system<mayfly::PlayerSystem>(spawn_player);
  const mayfly::CollisionSystem& walls = add_walls(scene);
  scene.add_system<Spawning>(walls, server.seed(), options.npcs);
  scene.add_system<NpcSystem>();
  add_shooting(server, walls, options.damage, commentary);
  scene.add_system<FlagSystem>();
  scene.add_system<FlagAuthority>(commentary);
  scene.add_system<Referee>(server, options, commentary);

  // Checks the positions of the flag, and of the NPCs that workers move.
  server.validate<Position>([](const mayfly::WriteAttempt<Position>& attempt) {
    return std::max(std::abs(attempt.after.x), std::abs(attempt.after.z)) <= half_width;
  });
  // A carrier may only pass the flag to a player, or drop it.
  server.validate<mayfly::Parent>([&world = server.world()](const mayfly::WriteAttempt<mayfly::Parent>& attempt) {
    const mayfly::EntityId carrier = attempt.after.entity;
    return attempt.after.offset == mayfly::Vec3{} &&
           (carrier.value == 0 || world.has<Player>(world.entity_with(carrier)));
  });
}

}  // namespace arena
