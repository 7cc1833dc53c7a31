#pragma once

#include <spdlog/fwd.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "authorities.h"
#include "doorway.h"
#include "event_log.h"
#include "intake.h"
#include "mayfly/server.h"
#include "own_member.h"
#include "replica/journal.h"
#include "replica/tick_encoder.h"
#include "router.h"
#include "session.h"
#include "validators.h"
#include "world_host.h"

namespace mayfly::detail {

/// The server's tick, from clients' frames in to their Ticks out. It is handed streams and the time.
class Hub {
 public:
  Hub(World& world, const Schema& schema, const ServerOptions& options, spdlog::logger& logger);

  [[nodiscard]] Host& host() { return host_; }
  [[nodiscard]] Replica& replica() { return replica_; }
  [[nodiscard]] Validators& validators() { return validators_; }
  [[nodiscard]] std::uint64_t tick() const { return tick_; }

  void admit(Doorway::Guest guest);
  void keep_alive(TimePoint now);
  void disconnect_all(const Disconnected& why);

  /// Begins a tick.
  void receive(TimePoint now);
  /// Ends it.
  void send(TimePoint now);

 private:
  void receive_frames(Session& client, TimePoint now);
  void dismiss(const Session& client, const Disconnected& why);

  World& world_;
  Replicator& replicator_;
  const ServerOptions& options_;
  spdlog::logger& logger_;

  Replica replica_;
  Journal journal_;
  OwnMember own_member_;
  Roster roster_;
  Authorities authorities_;
  Router router_;
  EventLog events_;
  Validators validators_;
  Intake intake_;
  WorldHost host_;
  std::vector<std::unique_ptr<Session>> sessions_;

  std::uint64_t tick_ = 0;
  wire::PeerFrame frame_;
  TickEncoder encoder_;
  std::string changes_;
};

}  // namespace mayfly::detail
