#pragma once

#include <chrono>
#include <string>

#include "mayfly/cell_options.h"
#include "mayfly/room_options.h"
#include "mayfly/server_options.h"
#include "mayfly/store.h"

namespace mayfly {

struct AdminOptions {
  /// HOST:PORT for /healthz, /readyz and /metrics. Empty disables them.
  std::string address{};
  /// The bearer token that a request for /metrics must send. Required unless the address is on loopback.
  KeySource token{};
};

/// A program's defaults, which its settings override.
struct HostingOptions {
  /// For --help.
  std::string description{};
  /// Shown by --version and in the metrics. It is also the default build id of a capture.
  std::string version{};
  /// "{time}" in the capture's file name is replaced with the start time.
  ServerOptions server = ServerOptions();  // With braces, GCC 12 gives a false warning on construction.
  /// Gives each client the name and attributes that it asks for. A game's own authenticator takes precedence, and may
  /// read this flag. Allowed only on loopback.
  bool dev{};
  /// If `store.file` is empty, the server has no store.
  StoreOptions store{};
  /// A JSON file of the initial entities. Its Persistent entities are spawned only if the store is new.
  std::string world_file{};
  AdminOptions admin{};
  /// The server is reported as unhealthy if no tick has started for this long.
  Duration stall_limit{std::chrono::seconds{5}};
  /// How long connected players may stay after SIGTERM.
  Duration drain_time{};
  /// "text" or "json".
  std::string log_format{"text"};
  /// An spdlog level name. Empty keeps the logger's current level.
  std::string log_level{};
  /// Under Agones, how long an allocated server waits for its first player, or a room host for a room. 0 is for ever.
  Duration allocation_timeout{std::chrono::minutes{5}};
  /// For a room host. A server that shares its world uses `rooms.cluster` too.
  RoomOptions rooms{};
  CellOptions cells{};
};

}  // namespace mayfly
