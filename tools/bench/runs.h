#pragma once

#include <chrono>
#include <string>

#include "workload.h"

// Each run prints one line of JSON, and returns whether the final state was correct.
namespace bench {

/// A workload in real time, with the clients in a second process.
bool run_replication(const Scenario& scenario);
/// The workload of peers/entt/entt_churn.cpp, measured on a Mayfly client.
bool run_churn();
/// Measures whether frame time or memory grows over many frames of the Turnover game.
bool run_decay(int frames);
/// Plays the arena between two network namespaces, and samples the age of its NPCs' positions in every client frame.
bool run_age(std::chrono::seconds length);
/// Seeks in a one-minute and a one-hour capture, which are created in `folder` and removed unless `keeps_files`.
bool run_seek(const std::string& folder, bool keeps_files);
/// Opens stores of three sizes and runs the first tick. The stores are created in `folder`, and removed afterwards.
bool run_start_up(const std::string& folder, int most_entities);
/// Measures the cost per body of a frame of motion and collision, at three world sizes.
bool run_collision();
/// Compares a server that has 10,000 children on resting parents with one that has none.
bool run_children(int ticks);
/// A workload in one process on virtual time, for counting instructions with callgrind.
bool run_counted(const Scenario& scenario);

struct Burst {
  int clients = 1000;
  std::string transport = "tls";
  int max_handshake_ms = 10'000;
};
/// Clients in a second process all join at once, as after a restart.
bool run_burst(const Burst& burst);

struct Rooms {
  int count = 500;
  int ticks = 200;
};
/// A room host with rooms that are first empty, and then have four clients each in a second process.
bool run_rooms(const Rooms& rooms);

struct SharedWorld {
  /// For each server.
  [[nodiscard]] int clients() const { return entities / 50; }
  /// The game runs in slow motion, so that two cores can run four servers, their clients and both services.
  [[nodiscard]] std::chrono::milliseconds tick() const {
    return std::chrono::milliseconds{std::max(entities / 100, 50)};
  }

  int servers = 4;
  /// For each server.
  int entities = 10'000;
  int ticks = 100;
  double cell_size = 50;
  /// Players start anywhere, and not in the cells of the server that they are connected to.
  bool scattered = false;
  std::string cluster;
  std::string store;
  int nats_process = 0;
  int postgres_process = 0;
};
/// Servers that share a world, each in its own process, and their clients in another. The store must be empty.
bool run_world(const SharedWorld& workload);

}  // namespace bench
