#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cluster/message_bus.h"
#include "join_attempts.h"
#include "mayfly/cell_options.h"
#include "mayfly/server.h"
#include "shared_store/room_claim.h"
#include "shared_store/store_queue.h"
#include "zone_figures.h"

namespace mayfly::detail {

/// A server's part in a shared world, as its host sees it. The server owns it.
class WorldMember {
 public:
  virtual ~WorldMember() = default;

  [[nodiscard]] virtual ServerId id() const = 0;
  /// Where the other servers send clients for this one.
  virtual void set_url(std::string url) = 0;
  /// Refuses new clients, and gives the server's cells to the others.
  virtual void drain() = 0;
  /// Whether it has nothing left to hand over, or no server to hand it to.
  [[nodiscard]] virtual bool is_drained() const = 0;
  /// Disconnects the clients so that they try the other servers, if there are any.
  virtual void send_clients_away() = 0;
  [[nodiscard]] virtual bool has_lost_lease() const = 0;
  [[nodiscard]] virtual ZoneFigures figures() = 0;
};

/// What a server of a shared world runs on.
struct WorldServices {
  /// The function may be called on any thread.
  using OnMessage = std::function<void(std::string)>;

  std::shared_ptr<StoreQueue> store;
  std::uint64_t fleet = 0;
  std::function<Result<std::unique_ptr<MessageBus>>(const std::string& subject, OnMessage on_message)> subscribe;
  /// The same as the server's network's, but for any thread.
  std::shared_ptr<const Clock> clock;
  /// Returns at that time, or when a message may have come. False means that none can come by then.
  std::function<bool(TimePoint)> wait_until;
};

/// Makes a new server one of those that share the world in the store, which it starts from `seed` if it is the first.
/// Gives null if it must be called again later, as WorldTables::join() does. Throws UsageError for an option that is
/// out of range.
Result<WorldMember*> join_world(Server& server, const CellOptions& options,
                                const std::shared_ptr<const WorldSeed>& seed, WorldServices services,
                                JoinAttempts& attempts);

}  // namespace mayfly::detail
