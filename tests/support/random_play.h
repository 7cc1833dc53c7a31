#pragma once

#include <functional>
#include <set>
#include <vector>

#include "support/seeds.h"
#include "support/story.h"

namespace mayfly {

/// Rebuilds one component's state from its notifications alone, and checks that against the world.
template <class T>
class Shadow {
 public:
  void follow(World& world) {
    for (const auto& [entity, removed] : world.query<ComponentRemoved<T>>()) ASSERT_EQ(known_.erase(entity), 1U);
    for (const auto& [entity, added] : world.query<ComponentAdded<T>>()) ASSERT_TRUE(known_.insert(entity).second);
    for (const auto& [entity, changes] : world.query<AuthorityChanges<T>>()) {
      ASSERT_EQ(changes.back(), world.authority<T>(entity));
    }
    std::set<Entity> present;
    for (const auto& [entity, value] : world.query<T>()) present.insert(entity);
    ASSERT_EQ(known_, present);
  }

 private:
  std::set<Entity> known_;
};

class Player final : public System {
 public:
  Player(Dice& dice, const bool& playing) : dice_(dice), playing_(playing) {}

  void preupdate(World& world, const Frame&) override {
    health_.follow(world);
    bag_.follow(world);
    for (const auto& [entity, responses] : world.query<CommandResponses<Heal>>()) {
      for (const auto& response : responses) ASSERT_EQ(pending.erase(response.id), 1U);
    }
  }

  void update(World& world, const Frame&) override {
    if (!playing_) return;
    for (const auto& [entity, requests] : world.query<CommandRequests<Heal>>()) {
      for (const auto& request : requests) {
        if (!dice_.one_in(5)) request.respond({});
      }
    }
    for (const auto& [entity, health] : world.query<Health>()) {
      if (dice_.one_in(30)) pending.insert(world.request<Heal>(entity, {}, {.from = entity, .timeout = 1s}));
      if (dice_.one_in(4)) world.delay_handover<Health>(entity);
      if (dice_.one_in(4)) world.release_authority<Health>(entity);
      if (dice_.one_in(2)) continue;
      dice_.one_in(4) ? world.atomically({entity}, [&, target = entity] { change(world, target); })
                      : change(world, entity);
    }
  }

  std::set<RequestId> pending;

 private:
  void change(World& world, Entity entity) {
    if (world.has_authority<Health>(entity)) {
      Health& health = world.write<Health>(entity);
      (dice_.one_in(2) ? health.current : health.maximum) += dice_.below(5) - 2;
      health.shield += 0.004F;
      if (dice_.one_in(5)) world.emit(entity, Damaged{}, {.echo = dice_.one_in(2)});
    }
    if (world.has_authority<Bag>(entity)) {
      Bag& bag = world.write<Bag>(entity);
      bag.items[std::to_string(dice_.below(5))] = dice_.below(3);
      bag.items.erase(std::to_string(dice_.below(5)));
      if (dice_.one_in(3)) bag.slots.resize(dice_.below(3), dice_.below(3));
    }
  }

  Dice& dice_;
  const bool& playing_;
  Shadow<Health> health_;
  Shadow<Bag> bag_;
};

template <class T>
void meddle_with(World& world, Entity entity, Entity connection, Dice& dice) {
  if (dice.one_in(40)) world.remove<T>(entity);
  if (dice.one_in(5) && !world.has<T>(entity)) world.add<T>(entity);
  if (dice.one_in(8) && world.has<T>(entity)) world.assign_authority<T>(entity, connection);
}

inline void meddle(World& world, Dice& dice) {
  std::vector<Entity> connections{world.connection()};
  for (const auto& [entity, connection] : world.query<Connection>()) connections.push_back(entity);
  if (dice.one_in(4)) world.spawn(Metadata{}, Health{}, Bag{});
  for (const auto& [entity, metadata] : world.query<Metadata>()) {
    meddle_with<Health>(world, entity, dice.pick(connections), dice);
    meddle_with<Bag>(world, entity, dice.pick(connections), dice);
    if (dice.one_in(100)) world.tie(entity, dice.pick(connections));
    if (dice.one_in(50)) world.destroy(entity);
  }
}

/// Acts after the other systems.
struct Meddler final : System {
  std::function<void(World&)> act;
  void postupdate(World& world, const Frame&) override { act(world); }
};

/// Adds validators that refuse about a quarter of a Player's writes.
inline void add_picky_validators(Server& server) {
  server.validate<Health>([](const auto& attempt) { return attempt.after.current % 4 != 3; });
  server.validate<Bag>([](const auto& attempt) { return attempt.after.items.size() < 4; });
}

inline void disturb(Rig& rig, Client& client, Dice& dice) {
  if (dice.one_in(20)) rig.link(client).hold(static_cast<Direction>(1 + dice.below(3)));
  if (dice.one_in(4)) rig.link(client).release();
  if (dice.one_in(100)) rig.link(client).cut();
  if (client.state() == ClientState::Disconnected) ASSERT_TRUE(client.connect());
}

}  // namespace mayfly
