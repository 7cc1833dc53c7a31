#include "game_server.h"

#include <mayfly/players.h>

#include <algorithm>
#include <random>
#include <string>

#include "flag_system.h"
#include "npc_system.h"
#include "rules.h"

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

/// What only the server knows of a player.
struct Seat {
  Entity connection;
  Seconds reloaded_at{};
  Seconds respawn_at{};
};

struct Expiry {
  Seconds time;
};

Entity spawn_player(World& world, Entity connection, const mayfly::Identity& identity) {
  if (phase_of(world) > Match::Phase::PLAYING || identity.has("spectator")) return {};
  const Entity player = world.spawn(Player{.name = identity.name}, Position{}, Steering{}, Seat{connection});
  world.assign_authority<Steering>(player, connection);
  return player;
}

class Spawning final : public System {
 public:
  Spawning(std::uint64_t seed, int npc_count) : random_(seed), npc_count_(npc_count) {}

  void initialize(World& world) override {
    mayfly::Access access;
    mayfly::set_writers<Npc, Position>(access, {.any_of = {"worker"}});
    for (int npc = 0; npc < npc_count_; ++npc)
      world.spawn(Npc{}, Position{.x = anywhere_(random_), .z = anywhere_(random_)}, access);
  }

  void update(World& world, const Frame& frame) override {
    if (phase_of(world) > Match::Phase::PLAYING) return;
    for (auto [player, seat, position] : world.query<Seat, Write<Position>, Without<Health>>()) {
      if (frame.time < seat.respawn_at) continue;
      position = {.x = anywhere_(random_), .z = anywhere_(random_)};
      world.add(player, Health{full_health});
    }
  }

 private:
  std::mt19937_64 random_;
  int npc_count_;
  std::uniform_real_distribution<double> anywhere_{-half_width, half_width};
};

class Running final : public System {
  void update(World& world, const Frame& frame) override {
    if (phase_of(world) != Match::Phase::PLAYING) return;
    for (auto [player, steering, position] : world.query<Steering, Write<Position>, With<Health>>()) {
      const double stride = run_speed * frame.dt.count() / std::max(1.0F, std::hypot(steering.x, steering.z));
      position.x = std::clamp(position.x + steering.x * stride, -half_width, half_width);
      position.z = std::clamp(position.z + steering.z * stride, -half_width, half_width);
    }
  }
};

class Shooting final : public System {
 public:
  Shooting(int damage, std::ostream& commentary) : damage_(damage), commentary_(commentary) {}

  void update(World& world, const Frame& frame) override {
    for (auto [tracer, expiry] : world.query<Expiry>()) {
      if (frame.time >= expiry.time) world.destroy(tracer);
    }
    for (auto [shooter, shots, seat] : world.query<mayfly::CommandRequests<Shoot>, Write<Seat>>()) {
      for (const auto& shot : shots) {
        const Entity target = world.entity_with(shot.payload.target);
        const Position* from = standing_at(world, shooter);
        const Position* to = standing_at(world, target);
        if (shot.caller_connection() != seat.connection || phase_of(world) != Match::Phase::PLAYING) {
          shot.fail("you cannot shoot with that player now");
        } else if (from == nullptr || to == nullptr || distance(*from, *to) > weapon_range) {
          shot.fail("out of range");
        } else if (frame.time < seat.reloaded_at) {
          shot.fail("still reloading");
        } else {
          seat.reloaded_at = frame.time + reload_time;
          world.spawn(Tracer{shot.payload.target}, *from, Expiry{frame.time + tracer_time});
          hit(world, shooter, target, frame.time);
          shot.respond({});
        }
      }
    }
  }

 private:
  void hit(World& world, Entity shooter, Entity target, Seconds now) {
    world.emit(target, Damaged{.amount = damage_, .by = world.id_of(shooter)});
    world.write<Health>(target).current -= damage_;
    if (world.get<Health>(target).current > 0) return;
    world.remove<Health>(target);
    world.write<Seat>(target).respawn_at = now + respawn_time;
    world.write<Player>(shooter).takedowns += 1;
    commentary_ << world.get<Player>(shooter).name << " takes down " << world.get<Player>(target).name << '\n';
  }

  int damage_;
  std::ostream& commentary_;
};

/// Keeps authority over the flag with whoever carries it.
class FlagCustody final : public System {
 public:
  explicit FlagCustody(std::ostream& commentary) : commentary_(commentary) {}

  void update(World& world, const Frame& /*frame*/) override {
    for (auto [entity, flag] : world.query<Flag>()) {
      const Entity carrier = world.entity_with(flag.carrier);
      const bool carried = standing_at(world, carrier) != nullptr && phase_of(world) == Match::Phase::PLAYING;
      const Entity keeper = carried ? world.get<Seat>(carrier).connection : world.connection();
      world.assign_authority<Flag, Position>(entity, keeper);
      if (std::exchange(keeper_, keeper) != keeper && carried) {
        commentary_ << world.get<Player>(carrier).name << " has the flag\n";
      }
    }
  }

 private:
  std::ostream& commentary_;
  Entity keeper_;
};

class Referee final : public System {
 public:
  Referee(mayfly::Server& server, const MatchOptions& options, std::ostream& commentary)
      : System({.priority = mayfly::priority::lowest}), server_(server), options_(options), commentary_(commentary) {}

  void initialize(World& world) override {
    match_ = world.spawn(Match{});
    world.spawn(Flag{}, Position{});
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
    return writes_every<Position>(world) && writes_every<Steering>(world) && world.query<Tracer>().empty();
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
  const std::string& name = request.payload;
  if (name.empty() || name.size() > 24 ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    return mayfly::Error{mayfly::ErrorCode::PermissionDenied, "a name is 1 to 24 of a-z, 0-9 and -"};
  }
  return mayfly::Identity{name};
}

mayfly::Result<mayfly::Identity> check_name_and_trust(const mayfly::JoinRequest& request) {
  mayfly::Result<mayfly::Identity> asked = mayfly::grant_what_is_asked(request);
  if (asked->name.empty()) return mayfly::Identity{.attributes = {"spectator"}};
  const mayfly::Result<mayfly::Identity> named = check_name({asked->name});
  return named ? asked : named;
}

void host_arena(mayfly::Server& server, const MatchOptions& options, std::ostream& commentary) {
  mayfly::Scene& scene = server.scene();
  scene.add_system<mayfly::Players>(spawn_player);
  scene.add_system<Spawning>(server.seed(), options.npcs);
  scene.add_system<NpcSystem>();
  scene.add_system<Running>();
  scene.add_system<Shooting>(options.damage, commentary);
  scene.add_system<FlagSystem>();
  scene.add_system<FlagCustody>(commentary);
  scene.add_system<Referee>(server, options, commentary);

  // Of the flag, and of the NPCs that workers move.
  server.validate<Position>([](const mayfly::WriteAttempt<Position>& attempt) {
    return std::max(std::abs(attempt.after.x), std::abs(attempt.after.z)) <= half_width;
  });
}

}  // namespace arena
