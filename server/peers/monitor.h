#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mayfly/core/time.h"
#include "mayfly/reactive/commands.h"
#include "mayfly/reactive/connection.h"
#include "schema/model.h"

namespace mayfly::detail {

/// Receives events for the server's metrics. `table` is a ComponentType's index.
class Monitor {
 public:
  struct Tick {
    /// From the start of receiving to the end of sending.
    Duration time{};
    std::size_t entities = 0;
    // Each client is counted in exactly one of these three.
    std::size_t players = 0;
    std::size_t workers = 0;
    std::size_t reconnecting = 0;
    Traffic traffic{};
  };

  virtual ~Monitor() = default;

  virtual void ticked(const Tick& tick) = 0;
  virtual void system_ran(std::string_view name, Duration time) = 0;
  virtual void round_trip(Duration time) = 0;
  virtual void sent(std::uint32_t table, std::size_t bytes) = 0;
  /// `command` is null if the schema has no such command.
  virtual void answered(const CommandType* command, CommandStatus status) = 0;
  virtual void refused_write(std::uint32_t component_id) = 0;
  virtual void connection_refused(DisconnectReason reason) = 0;
  virtual void disconnected(DisconnectReason reason) = 0;
};

}  // namespace mayfly::detail
