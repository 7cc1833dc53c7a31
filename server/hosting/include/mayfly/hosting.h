#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mayfly/server.h"
#include "mayfly/settings.h"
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

/// Gives a server its systems and entities. The store and the world file have been loaded by then.
using SetUpGame = std::function<void(Server& server)>;

/// A dedicated server's `main`, for a game that has settings of its own.
class Hosting {
 public:
  explicit Hosting(HostingOptions defaults = {});
  Hosting(const Hosting&) = delete;
  Hosting& operator=(const Hosting&) = delete;
  ~Hosting();

  [[nodiscard]] Settings& settings() { return settings_; }
  /// Reads the file, the environment and the flags. If it gives a status, it has printed what was asked for or what is
  /// wrong, and the program should exit with that.
  [[nodiscard]] std::optional<int> parse(int argc, const char* const* argv);
  /// They may still be changed after parse().
  [[nodiscard]] HostingOptions& options() { return options_; }

  /// Serves until a signal comes or the game closes the server, and returns the exit status.
  [[nodiscard]] int run(const Schema& schema, const SetUpGame& set_up = {});

 private:
  HostingOptions options_;
  std::unique_ptr<detail::SettingsTable> table_;
  Settings settings_;
};

/// All of a dedicated server's `main`.
[[nodiscard]] int host(int argc, const char* const* argv, const Schema& schema, const SetUpGame& set_up = {},
                       HostingOptions defaults = {});

}  // namespace mayfly
