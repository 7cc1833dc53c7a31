#pragma once

#include <map>
#include <set>

#include "game.mayfly.h"
#include "mayfly/players.h"
#include "support/seeds.h"
#include "world_rig.h"

namespace mayfly::detail {

/// A system that calls a function.
class Script final : public System {
 public:
  explicit Script(std::function<void(World&)> run) : run_(std::move(run)) {}
  void update(World& world, const Frame& /*frame*/) override { run_(world); }

 private:
  std::function<void(World&)> run_;
};

/// Walkers that cross a strip of cells and trade. A walker's Health has its coins and then its steps, its Exact has its
/// speed, and its Bag has the number of each Heal that it has handled.
class RoamingGame {
 public:
  static constexpr double width = 800;
  static constexpr int starting_coins = 100;

  explicit RoamingGame(std::uint32_t seed = 1, int walker_count = 16) : dice(seed), walker_count_(walker_count) {}

  /// Returns when each has its cells.
  void start(int server_count) {
    rig.add_server();
    rig.run_for(std::chrono::milliseconds{1500});
    for (int count = 1; count < server_count; ++count) rig.add_server();
    rig.run_for(std::chrono::seconds{2});
  }

  /// Null unless there is exactly one.
  [[nodiscard]] WorldRig::Node* owner_of(EntityId id) {
    const std::vector<WorldRig::Node*> owners = rig.owners_of(id);
    return owners.size() == 1 ? owners.front() : nullptr;
  }
  template <class T>
  [[nodiscard]] const T& value_of(EntityId id) {
    const World& world = rig.owners_of(id).at(0)->world();
    return world.get<T>(world.entity_with(id));
  }
  /// Stops the walkers, and waits for the last handovers.
  void settle() {
    is_moving = is_trading = false;
    rig.run_for(std::chrono::seconds{2});
  }
  [[nodiscard]] int total_coins() {
    int total = 0;
    for (const EntityId id : walkers) total += value_of<game::Health>(id).current;
    return total;
  }
  [[nodiscard]] static Entity avatar_in(Client& client) {
    for (const auto& [entity, position] : client.world().query<Position>()) {
      if (client.world().has_authority<Position>(entity)) return entity;
    }
    return {};
  }

  Dice dice;
  bool is_moving = true;
  bool is_trading = false;
  int set_up_count = 0;
  int trade_count = 0;
  /// Walkers are Persistent, and each has a child. Scenery stands still.
  std::vector<EntityId> walkers;
  std::vector<EntityId> children;
  std::vector<EntityId> scenery;
  /// How often each Heal has been handled.
  std::map<int, int> heals;
  WorldRig rig{game::schema(), std::bind_front(&RoamingGame::set_up, this)};

 private:
  void set_up(Server& server) {
    if (server.starts_world() && set_up_count++ == 0) populate(server.world());
    server.scene().add_system<PlayerSystem>([](World& world, Entity connection, const Identity& identity) {
      if (identity.name.starts_with("watcher")) return Entity{};
      const Entity player = world.spawn(Position{10, 10}, game::Bag{.label = identity.name}, Persistent{identity.name});
      world.assign_authority<Position>(player, connection);
      return player;
    });
    server.scene().add_system<Script>(std::bind_front(&RoamingGame::walk, this));
    server.scene().add_system<Script>(std::bind_front(&RoamingGame::heal, this));
    server.scene().add_system<Script>(std::bind_front(&RoamingGame::trade, this));
    server.scene().add_system<Script>([](World& world) {
      for (const auto& [connection, avatar, requests] : world.query<Avatar, CommandRequests<game::Ping>>()) {
        for (const auto& request : requests) request.respond({world.has_authority<game::Bag>(avatar.player) ? 1 : 0});
      }
    });
  }

  void populate(World& world) {
    for (int index = 0; index < walker_count_; ++index) {
      const double x = (index + 0.5) * width / walker_count_;
      const double speed = (3.1234567 + dice.below(6)) * (index % 2 == 0 ? 1 : -1);
      const Entity walker = world.spawn(Position{x, 50}, game::Health{starting_coins}, game::Exact{.wide = speed},
                                        game::Bag{}, Persistent{});
      walkers.push_back(world.id_of(walker));
      children.push_back(world.id_of(world.spawn(Position{}, Parent{.entity = walkers.back()}, game::Partner{})));
      scenery.push_back(world.id_of(world.spawn(Position{x, 20}, Metadata{.type = "tree"})));
    }
  }

  void walk(World& world) const {
    if (!is_moving) return;
    for (auto [entity, position, health, exact] :
         world.query<Write<Position>, Write<game::Health>, Write<game::Exact>>()) {
      position.x += exact.wide;
      if (position.x < 0 || position.x > width)
        exact.wide = position.x < 0 ? std::abs(exact.wide) : -std::abs(exact.wide);
      world.emit(entity, game::Damaged{++health.maximum});
    }
  }

  void heal(World& world) {
    for (auto [entity, bag, requests] : world.query<Write<game::Bag>, CommandRequests<game::Heal>>()) {
      for (const auto& request : requests) {
        ++heals[request.payload.value];
        bag.slots.push_back(request.payload.value);
        request.respond_durably(request.payload);
      }
    }
  }

  void trade(World& world) {
    if (is_trading && dice.one_in(5))
      world.request<BringTogether>({{dice.pick(walkers).value, dice.pick(walkers).value}, 0.1});
    for (const auto& [sender, responses] : world.query<CommandResponses<BringTogether>>()) {
      for (const auto& response : responses) {
        if (!response.ok()) continue;
        const Entity from = world.entity_with({response.request.entities[0]});
        const Entity to = world.entity_with({response.request.entities[1]});
        world.atomically([&] {
          world.write<game::Health>(from).current -= 3;
          world.write<game::Health>(to).current += 3;
        });
        ++trade_count;
      }
    }
  }

  int walker_count_;
};

/// What a client has been shown.
struct Observations {
  explicit Observations(Client& client) {
    client.scene().add_system<Script>([this](World& world) {
      removals += static_cast<int>(world.query<EntityRemoved>().count());
      for (const auto& [entity, events] : world.query<ReceivedEvents<game::Damaged>>()) {
        for (const auto& event : events) steps[world.id_of(entity).value].push_back(event.amount);
      }
      for (const auto& [sender, responses] : world.query<CommandResponses<game::Heal>>()) {
        for (const auto& response : responses) outcomes[response.request.value] = response.status;
      }
      for (const auto& [sender, responses] : world.query<CommandResponses<game::Ping>>()) {
        for (const auto& response : responses) pings.push_back(response.ok() ? response.response.value : -1);
      }
    });
  }

  int removals = 0;
  std::map<std::uint64_t, std::vector<int>> steps;
  std::map<int, CommandStatus> outcomes;
  std::vector<int> pings;
};

}  // namespace mayfly::detail
