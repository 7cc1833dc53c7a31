#pragma once

#include <chrono>
#include <string>

#include "mayfly/server_options.h"
#include "mayfly/store.h"

namespace mayfly {

struct AdminOptions {
  /// HOST:PORT for /healthz, /readyz and /metrics; empty is nowhere.
  std::string address{};
  /// What each request must bear. It is needed beyond loopback.
  KeySource token{};
};

/// A program's defaults, which its settings override.
struct HostingOptions {
  /// For --help.
  std::string description{};
  /// For --version, the metrics and, unless it has another build id, a capture.
  std::string version{};
  /// "{time}" in the name of its capture becomes the time of the start.
  ServerOptions server = ServerOptions();  // With braces, GCC 12 gives a false warning wherever this is made.
  /// Gives each client the name and attributes that it asks for, unless the game has an authenticator, which can read
  /// this. It is refused beyond loopback.
  bool dev{};
  /// With no file there is no store.
  StoreOptions store{};
  /// A JSON file of the entities to start with. Those that are Persistent are left out once a store has been used.
  std::string world_file{};
  AdminOptions admin{};
  /// A server that has begun no tick for this long is unhealthy.
  Duration stall_limit{std::chrono::seconds{5}};
  /// After SIGTERM, how long the players that are in may stay.
  Duration drain_time{};
  /// "text" or "json".
  std::string log_format{"text"};
  /// One of spdlog's; empty leaves the logger's own.
  std::string log_level{};
};

}  // namespace mayfly
