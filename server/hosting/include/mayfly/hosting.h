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
