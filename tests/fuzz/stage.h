#pragma once

#include "game.mayfly.h"
#include "mayfly/testing.h"
#include "support/log.h"

namespace mayfly::fuzz {

inline ServerOptions quiet_server() { return {.authenticate = grant_what_is_asked, .logger = Log::silent()}; }

/// Uses all that a peer can be sent, and writes all that it may.
inline void play(World& world) {
  for (const auto& [entity, requests] : world.query<CommandRequests<game::Heal>>()) requests.front().respond({1});
  for (const auto& [entity, requests] : world.query<CommandRequests<game::Ping>>()) requests.front().respond({1});
  for (auto [entity, health] : world.query<Write<game::Health>>()) {
    health.current ^= 1;
    world.emit(entity, game::Damaged{1});
  }
  for (auto [entity, bag] : world.query<Write<game::Bag>>()) bag.items[std::to_string(bag.items.size() % 3)] ^= 1;
  for (auto [entity, position] : world.query<Write<Position>>()) position.x += 1;
  if (world.has<Connection>(world.connection())) world.request<game::Ping>({1});
}

/// A server's frame, by its number, in a short game that has some of everything. `client` is a connection entity.
inline void direct(World& world, Entity client, int frame) {
  const Entity made = world.spawn(Position{1.0 * frame}, game::Health{frame}, game::Exact{.wide = 0.1},
                                  game::Bag{.label = "bag", .slots = {1, 2}, .items = {{"gem", 1}}});
  if (frame % 3 == 0) world.assign_authority<game::Health, game::Bag>(made, client);
  const Entity older = world.entity_with({world.id_of(made).value - 2});
  // Its id may have gone to an input step's spawn, and a worker may have removed its components.
  const bool is_whole = world.alive(older) && world.has<game::Health>(older) && world.has<game::Bag>(older);
  if (world.alive(older) && frame % 3 == 0) world.destroy(older);
  if (is_whole && frame % 3 == 1) world.remove<game::Bag>(older);
  if (is_whole && frame % 3 == 2) world.assign_authority<game::Health>(older, world.connection());
  world.request<game::Heal>(made, {2});
  play(world);
}

}  // namespace mayfly::fuzz
