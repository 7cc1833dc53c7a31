#pragma once

#include <spdlog/fmt/fmt.h>

#include "support/story.h"

// What each side's game does in the recorded conversations. It must not change, or the bytes would.
namespace mayfly::script {

inline constexpr int steps = 70;
/// A player's link breaks here.
inline constexpr int cut_step = 40;

inline constexpr EntityId hero{1};
inline constexpr EntityId crate{2};
inline constexpr EntityId stranger{3};

inline void play_server(int step, Server& server) {
  World& world = server.world();
  Entity client;
  for (const auto& [entity, connection] : world.query<Connection>()) client = entity;
  const auto at = [&](EntityId id) { return world.entity_with(id); };

  if (step == 0) {
    world.spawn(Health{100, 100, 0.25F}, Position{1, 2, 3}, game::Exact{-0.0F, 1e300, INT64_MIN});
    world.spawn(Bag{.label = "crate", .slots = {1, -2}, .items = {{"nail", 7}, {"rope", 1}}}, Health{5},
                game::Partner{hero});
    world.spawn(Position{-50, 0, 50});
  }
  if (step >= 8 && step < 14) {
    world.write<Position>(at(hero)).x += 0.5;
    world.write<game::Exact>(at(hero)).large += step;
  }
  if (step == 10) {
    Bag& bag = world.write<Bag>(at(crate));
    bag.items.erase("rope");
    bag.items["wax"] = 2;
    bag.lock = 0;
  }
  if (step == 12) world.emit(at(crate), Damaged{3});
  if (step == 15) world.assign_authority<Health>(at(hero), client);
  if (step == 16) world.assign_authority<Bag>(at(crate), client);
  if (step == 24) world.request<Heal>(at(hero), {4});
  if (step == 30) world.assign_authority<Health>(at(hero), world.connection());
  if (step == 34) world.add(at(stranger), Access{.read = Rule{.any_of = {"nobody"}}});
  if (step == 36) world.remove<game::Partner>(at(crate));
  if (step == cut_step + 1) world.write<game::Exact>(at(hero)).wide = 0.1;
  if (step == 58) world.destroy(at(crate));
}

inline void play_client(int step, Client& client, bool is_worker) {
  World& world = client.world();
  const Entity own = world.entity_with(hero);
  if (step == 19) {
    world.atomically({}, [&] {
      world.write<Health>(own).current = 90;
      world.emit(own, Damaged{10}, {.audience = {"red"}, .echo = true});
    });
  }
  if (step == 20) world.write<Bag>(world.entity_with(crate)).items = {{"wax", 3}};
  if (step == 21) world.write<Health>(own).current = 1000;
  if (step == 22) world.request<Ping>({21});
  if (step == 23) world.request<Heal>(EntityId{99}, {1});
  if (step == cut_step + 1) world.write<Bag>(world.entity_with(crate)).label = "chest";
  if (step == 64) is_worker ? client.drain() : client.disconnect();
}

/// Notes all that a peer's systems hear.
class Observer final : public System {
 public:
  explicit Observer(std::vector<std::string>& notes) : notes_(notes) {}

  void update(World& world, const Frame& /*frame*/) override {
    for (const auto& [entity, news] : world.query<Connected>()) note("{} connected", news.identity.name);
    note_each<ReceivedUpdates<Position>>(world, [](const auto& news) { return fmt::format("x {}", *news.x); });
    note_each<ReceivedUpdates<Health>>(world, [](const auto& news) { return fmt::format("health {}", *news.current); });
    note_each<ReceivedEvents<Damaged>>(world, [](const auto& news) { return fmt::format("damaged {}", news.amount); });
    note_each<AuthorityChanges<Health>>(world, [](Authority state) { return to_string(state); });
    note_each<CommandResponses<Ping>>(world,
                                      [](const auto& news) { return fmt::format("pong {}", news.response.value); });
    note_each<CommandResponses<Heal>>(
        world, [](const auto& news) { return fmt::format("heal {} {}", to_string(news.status), news.response.value); });
    for (const auto& [entity, updates, bag] : world.query<ReceivedUpdates<Bag>, Bag>()) {
      note("{} with {} kinds and {} wax", bag.label, bag.items.size(), bag.items.at("wax"));
    }
    for (const auto& [entity, updates, exact] : world.query<ReceivedUpdates<game::Exact>, game::Exact>()) {
      if (updates.back().wide) note("exactly {} {} {}", exact.narrow, exact.wide, exact.large);
    }
    for (const auto& [entity, gone] : world.query<ComponentRemoved<game::Partner>, Without<EntityRemoved>>()) {
      note("no partner of {}", gone.last_value.entity.value);
    }
    for (const auto& [entity, gone] : world.query<EntityRemoved>()) {
      note("{} {}", world.id_of(entity).value, to_string(gone.reason));
    }
    for (const auto& [entity, news] : world.query<Disconnected>()) note("{}", to_string(news.reason));
  }

 private:
  template <class... Values>
  void note(fmt::format_string<Values...> text, Values&&... values) {
    notes_.push_back(fmt::format(text, std::forward<Values>(values)...));
  }

  template <class List>
  void note_each(World& world, auto describe) {
    for (const auto& [entity, list] : world.query<List>()) {
      for (const auto& item : list) notes_.emplace_back(describe(item));
    }
  }

  std::vector<std::string>& notes_;
};

}  // namespace mayfly::script
