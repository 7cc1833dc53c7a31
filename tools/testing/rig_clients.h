#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "log/logger.h"
#include "mayfly/client.h"
#include "virtual_network.h"

namespace mayfly::detail {

/// The clients of a rig, each on its own virtual machine.
class RigClients {
 public:
  explicit RigClients(VirtualNetwork& network) : network_(network) {}

  [[nodiscard]] std::shared_ptr<const Clock> clock() const;
  /// Gives a peer's options the virtual clock, and a logger of warnings and errors, unless it has its own.
  template <class Options>
  [[nodiscard]] Options for_rig(Options options) const {
    if (!options.loop.clock) options.loop.clock = clock();
    options.logger = logger_or_default(options.logger, spdlog::level::warn);
    return options;
  }

  Client& add(const Schema& schema, ClientOptions options, bool connects);
  void remove(const Client& client) { entries_.erase(entry_of(client)); }
  void clear() { entries_.clear(); }
  [[nodiscard]] VirtualHost& host_of(const Client& client) { return *entry_of(client)->host; }
  void step();

 private:
  struct Entry {
    VirtualHost* host;
    std::unique_ptr<Client> client;
  };

  std::vector<Entry>::iterator entry_of(const Client& client);

  VirtualNetwork& network_;
  std::vector<Entry> entries_;
};

/// Throws UsageError unless the client becomes synchronized while `run_until` ticks its rig.
void await_joining(Client& client, const std::function<bool(const std::function<bool()>&)>& run_until);

}  // namespace mayfly::detail
