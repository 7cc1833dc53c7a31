#pragma once

#include <spdlog/fwd.h>

#include <cstdint>
#include <stop_token>
#include <string>
#include <thread>

#include "server_health.h"

namespace mayfly::detail {

/// Reports to the Agones sidecar through its REST API, from a background thread.
class Agones {
 public:
  /// Sends Ready once the server is listening, and Health while its ticks advance.
  Agones(std::uint16_t port, const ServerHealth& health, spdlog::logger& logger);

  /// Sends Shutdown, trying for a few seconds.
  void shut_down();

 private:
  void report(const std::stop_token& stop);
  bool post(const std::string& path);

  std::uint16_t port_;
  const ServerHealth& health_;
  spdlog::logger& logger_;
  bool is_reachable_ = true;
  /// Declared last, so that the other members are initialised before the thread starts.
  std::jthread thread_;
};

}  // namespace mayfly::detail
