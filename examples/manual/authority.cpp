#include <mayfly/server.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>

#include "game.mayfly.h"

namespace game::authority_page {

using namespace std::chrono_literals;

void show_failure(int slot, const std::string& message);

void spawn_players(mayfly::World& world) {
  for (auto [connection, joined] : world.query<mayfly::Connected>()) {
    const mayfly::Entity player = world.spawn(mayfly::Position{}, Health{.current = 100});
    world.assign_authority<mayfly::Position>(player, connection);  // The server still writes Health.
    world.tie(player, connection);                                 // The player goes when the connection ends.
  }
}

void limit_speed(mayfly::Server& server) {
  server.validate<mayfly::Position>([](const mayfly::WriteAttempt<mayfly::Position>& attempt) {
    return std::hypot(attempt.after.x - attempt.before.x, attempt.after.z - attempt.before.z) < 2;
  });
}

// The caller sends a request.
void cast_heal(mayfly::World& world, mayfly::Entity me, mayfly::Entity target, int slot) {
  world.request<Heal>(target, {.amount = 5}, {.from = me, .timeout = 2s, .context = slot});
}

// The peer with authority over the target's Health answers.
void answer_heals(mayfly::World& world) {
  for (auto [target, requests, health] : world.query<mayfly::CommandRequests<Heal>, mayfly::Write<Health>>()) {
    for (const auto& request : requests) {
      health.current += std::clamp(request.payload.amount, 0, 25);
      request.respond({.current = health.current});
    }
  }
}

// The caller reads the response in a later frame.
void check_heals(mayfly::World& world) {
  for (auto [me, responses] : world.query<mayfly::CommandResponses<Heal>>()) {
    for (const auto& response : responses)
      if (!response.ok()) show_failure(*response.context.get<int>(), response.message);
  }
}

void sell_sword(mayfly::World& world, mayfly::Entity buyer, const mayfly::CommandRequest<BuySword>& request) {
  world.atomically([&] {
    world.write<Purse>(buyer).coins -= 10;
    world.spawn(Sword{});
    request.respond({});
  });
}

}  // namespace game::authority_page
