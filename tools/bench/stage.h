#pragma once

#include <bench.mayfly.h>
#include <mayfly/server.h>

#include <string>
#include <vector>

#include "workload.h"

namespace bench {

/// The server's game logic, which copies a workload's positions into the world.
class Stage {
 public:
  static mayfly::ServerOptions options_for(const Scenario& scenario) {
    return {.url = scenario.transport + "://127.0.0.1:0",
            .loop = {.frames_per_second = std::chrono::duration<double>(1) / tick_period},
            .position_precision = scenario.exact ? 0 : 0.01,
            .tls = {scenario.certificate, {scenario.certificate}},
            .send_threads = scenario.threads,
            .capture = {.file = scenario.capture}};
  }

  Stage(const Scenario& scenario, mayfly::Server& server) : scenario_(scenario), workload_(scenario), server_(server) {
    for (const Walker& walker : workload_.walkers()) {
      entities_.push_back(world_.spawn(mayfly::Position{.x = walker.x, .z = walker.z},
                                       Unit{.health = full_health, .name = "e" + std::to_string(entities_.size())}));
      if (!scenario.store.empty()) world_.add<mayfly::Persistent>(entities_.back());
    }
  }

  /// A client's join payload is its number.
  void welcome_clients() {
    for (auto [connection, joined, details] : world_.query<mayfly::Connected, mayfly::Connection>()) {
      const int client = std::stoi(details.join_payload);
      const mayfly::Sphere near{.radius = scenario_.radius, .relative = true};
      if (scenario_.radius != 0)
        server_.set_interest(connection, {{.constraint = {.sphere = near}}}, entities_.at(client));
      if (scenario_.owner_only) {
        mayfly::Access access;
        mayfly::set_readers<Score>(access, mayfly::only(details.identity));
        world_.add(entities_.at(client), access);
        world_.add<Score>(entities_.at(client));
      }
      if (scenario_.is_written_by_client(client))
        world_.assign_authority<mayfly::Position>(entities_.at(client), connection);
    }
  }

  void simulate(int tick) { workload_.step(tick); }

  void assign(int tick) {
    int index = workload_.first_mover(tick);
    while (scenario_.is_written_by_client(index)) index += scenario_.stride;
    for (; index < scenario_.entities; index += scenario_.stride) {
      auto& position = world_.write<mayfly::Position>(entities_[index]);
      position.x = workload_.walkers()[index].x;
      position.z = workload_.walkers()[index].z;
    }
    for (int client = 0; scenario_.owner_only && client < scenario_.clients; ++client)
      world_.write<Score>(entities_[client]).points = client + tick;
  }

  [[nodiscard]] double checksum() const {
    double sum = 0;
    for (const mayfly::Entity entity : entities_) {
      sum += world_.get<mayfly::Position>(entity).x + world_.get<mayfly::Position>(entity).z;
    }
    return sum;
  }

 private:
  const Scenario& scenario_;
  Workload workload_;
  mayfly::Server& server_;
  mayfly::World& world_ = server_.world();
  std::vector<mayfly::Entity> entities_;
};

/// The client's game logic: reads each update, and counts those from `first_tick` on.
inline std::uint64_t read_updates(const mayfly::World& world, std::uint64_t first_tick) {
  std::uint64_t count = 0;
  for (auto [entity, updates] : world.query<mayfly::ReceivedUpdates<mayfly::Position>>()) {
    for (const auto& update : updates) count += update.server_tick >= first_tick && (update.x || update.z) ? 1 : 0;
  }
  return count;
}

}  // namespace bench
