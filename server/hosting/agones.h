#pragma once

#include <spdlog/fwd.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "net/url.h"
#include "server_health.h"

namespace mayfly::detail {

/// Follows the GameServer and reports to the Agones sidecar, through its REST API and from a background thread.
class Agones {
 public:
  /// What becomes of an allocated server that nobody uses.
  enum class WhenIdle : std::uint8_t {
    /// If no player has ever come.
    Stop,
    /// Whenever it has no room.
    BecomeReady,
  };
  struct Options {
    std::uint16_t port;
    WhenIdle when_idle;
    /// 0 means never.
    Duration idle_limit;
  };

  /// Sends Ready once the server is listening, Health while its ticks advance, and Allocate once it is in use.
  Agones(const Options& options, ServerHealth& health, spdlog::logger& logger);

  /// The URLs with the node's address, and with the GameServer's ports in their order. It waits for the sidecar.
  Result<std::string> find_public_url(std::span<const Url> urls);
  /// Sends Shutdown, trying for a few seconds.
  void shut_down();

 private:
  struct GameServer {
    struct Counter {
      std::uint64_t count;
      std::uint64_t capacity;
    };

    std::string state;
    std::string address;
    std::vector<std::uint16_t> ports;
    std::map<std::string, Counter> counters;
  };

  void report(const std::stop_token& stop);
  void follow_state(const GameServer& server, const ServerHealth::Occupancy& occupancy);
  void report_counters(const GameServer& server, const ServerHealth::Occupancy& occupancy);
  std::optional<GameServer> read_game_server();
  /// Returns the body of a successful response.
  std::optional<std::string> call(const std::string& method, const std::string& path, const std::string& body = "{}");
  bool post(const std::string& path) { return call("POST", path).has_value(); }

  Options options_;
  ServerHealth& health_;
  spdlog::logger& logger_;
  std::atomic<bool> is_reachable_ = true;
  std::optional<TimePoint> idle_since_;
  /// Declared last, so that the other members are initialised before the thread starts.
  std::jthread thread_;
};

}  // namespace mayfly::detail
