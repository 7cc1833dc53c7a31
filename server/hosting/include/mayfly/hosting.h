#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mayfly/hosting_options.h"
#include "mayfly/server.h"
#include "mayfly/settings.h"
#include "mayfly/store.h"

namespace mayfly {

/// Adds a server's systems and entities. Called after the store and the world file have been loaded.
using SetUpGame = std::function<void(Server& server)>;

/// A dedicated server's `main`, in separate steps, for a game that adds its own settings.
class Hosting {
 public:
  explicit Hosting(HostingOptions defaults = {});
  Hosting(const Hosting&) = delete;
  Hosting& operator=(const Hosting&) = delete;
  ~Hosting();

  [[nodiscard]] Settings& settings() { return settings_; }
  /// Reads the settings file, the environment and the flags. If it returns a status, it has printed the requested
  /// output or an error, and the program should exit with that status.
  [[nodiscard]] std::optional<int> parse(int argc, const char* const* argv);
  /// The options may still be changed after parse().
  [[nodiscard]] HostingOptions& options() { return options_; }

  /// Serves until a signal comes or the game closes the server, and returns the exit status.
  [[nodiscard]] int run(const Schema& schema, const SetUpGame& set_up = {});

 protected:
  [[nodiscard]] detail::SettingsTable& table() { return *table_; }
  /// Sets up the log and the signals, calls `serve`, and returns the exit status.
  [[nodiscard]] int run_program(const std::function<Result<>(const HostingOptions&)>& serve);

 private:
  HostingOptions options_;
  std::unique_ptr<detail::SettingsTable> table_;
  Settings settings_;
};

/// A complete `main` for a dedicated server.
[[nodiscard]] int host(int argc, const char* const* argv, const Schema& schema, const SetUpGame& set_up = {},
                       HostingOptions defaults = {});

}  // namespace mayfly
