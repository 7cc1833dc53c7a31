#pragma once

#include <cmath>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "support/random_play.h"

namespace mayfly {

/// Writes down all that a client's systems can see in each frame.
class Diary final : public System {
 public:
  struct Page {
    std::uint64_t tick;
    bool replay;
    Seconds dt;
    /// The reactive components.
    std::string news;
    /// Values and authority, before the frame's own writes.
    std::string state;
  };

  explicit Diary(Client& client) : System({.priority = priority::highest}), client_(client) {}

  void preupdate(World& world, const Frame& frame) override {
    health_.follow(world);
    bag_.follow(world);
    pages.push_back({client_.server_tick(), frame.replay, frame.dt, client_tick_of(world), state_of(world)});
  }

  static std::string state_of(const World& world) {
    std::map<std::uint64_t, std::pair<Authority, Authority>> entities;
    for (const auto& [entity, metadata] : world.query<Metadata>()) {
      entities[world.id_of(entity).value] = {world.authority<Health>(entity), world.authority<Bag>(entity)};
    }
    std::string text = std::to_string(world.checksum());
    for (const auto& [id, held] : entities) {
      text += " " + std::to_string(id) + ":" + std::to_string(int(held.first)) + std::to_string(int(held.second));
    }
    return text;
  }

  std::vector<Page> pages;

 private:
  static std::string client_tick_of(const World& world) {
    std::ostringstream text;
    // In a set, since the order of entities in a query is not promised.
    std::set<std::string> lines;
    const auto note = [&]<class T>(std::type_identity<T>, const char* kind, auto describe) {
      for (const auto& [entity, value] : world.query<T>()) {
        text.str("");
        text << kind << ' ' << world.id_of(entity).value << ':';
        if constexpr (requires { value.begin(); }) {
          for (const auto& item : value) describe(item), text << ';';
        } else {
          describe(value);
        }
        lines.insert(text.str());
      }
    };
    const auto nothing = [](const auto&) {};
    const auto authority = [&](Authority state) { text << int(state); };
    note(type<Connected>, "Connected", [&](const Connected& item) { text << item.identity.name; });
    note(type<Synchronized>, "Synchronized", nothing);
    note(type<Disconnected>, "Disconnected",
         [&](const Disconnected& end) { text << to_string(end.reason) << end.message; });
    note(type<EntityAdded>, "EntityAdded", nothing);
    note(type<EntityRemoved>, "EntityRemoved", [&](const EntityRemoved& item) { text << int(item.reason); });
    note(type<ComponentAdded<Health>>, "Health added", nothing);
    note(type<ComponentAdded<Bag>>, "Bag added", nothing);
    note(type<ComponentRemoved<Health>>, "Health removed", [&](const auto& item) {
      text << item.last_value.current << ' ' << std::lround(item.last_value.shield * 100.0);
    });
    note(type<ComponentRemoved<Bag>>, "Bag removed", [&](const auto& item) { text << *encode(item.last_value); });
    note(type<ReceivedUpdates<Health>>, "Health updates", [&](const Update<Health>& update) {
      text << update.server_tick << ' ' << update.current.value_or(-99) << ' ' << update.maximum.value_or(-99) << ' '
           << update.shield.value_or(-99);
    });
    note(type<ReceivedUpdates<Bag>>, "Bag updates", [&](const Update<Bag>& update) {
      text << update.server_tick << ' ' << update.slots.has_value() << update.items.has_value();
    });
    note(type<ReceivedUpdates<Position>>, "Position updates",
         [&](const auto& update) { text << update.x.value_or(-99); });
    note(type<ReceivedEvents<Damaged>>, "Damaged", [&](const Damaged& event) { text << event.amount; });
    note(type<AuthorityChanges<Health>>, "Health authority", authority);
    note(type<AuthorityChanges<Bag>>, "Bag authority", authority);
    note(type<CommandRequests<Heal>>, "Heal requests", [&](const auto& request) { text << request.caller().name; });
    note(type<CommandResponses<Heal>>, "Heal responses", [&](const auto& response) {
      text << std::uint64_t(response.id) << to_string(response.status) << response.message << response.request.value;
    });
    std::string news;
    for (const std::string& line : lines) news += line + '\n';
    return news;
  }

  template <class T>
  static constexpr std::type_identity<T> type{};

  Client& client_;
  Shadow<Health> health_;
  Shadow<Bag> bag_;
};

}  // namespace mayfly
