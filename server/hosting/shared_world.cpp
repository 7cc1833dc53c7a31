#include "shared_world.h"

#include <spdlog/logger.h>

#include "cluster/nats_connection.h"
#include "net/network.h"
#include "room/tick_processor.h"
#include "server/server_access.h"
#include "shared_store/open_store.h"
#include "store/postgres_url.h"

namespace mayfly::detail {
namespace {

constexpr Duration longest_wait = std::chrono::minutes{1};
constexpr Duration retry_period = std::chrono::milliseconds{200};
/// Joining a running world takes a few.
constexpr int quiet_attempts = 7;

class MachineClock final : public Clock {
 public:
  [[nodiscard]] TimePoint now() const override { return std::chrono::steady_clock::now(); }
};

/// Throws StoreError.
WorldServices connect(Server& server, const HostingOptions& options, std::shared_ptr<const SchemaModel> model) {
  StoreOptions store_options = options.store;
  store_options.lease = options.cells.lease;
  check_options(store_options);
  spdlog::logger& logger = ServerAccess::logger(server);
  const auto store = std::make_shared<SharedStore>(store_options, std::move(model), logger.clone(logger.name()));
  const auto subscribe = [&options](const std::string& subject, WorldServices::OnMessage on_message) {
    return connect_to_nats(options.rooms.cluster, options.server.allow_insecure, {subject}, std::move(on_message));
  };
  const auto wait_until = [&network = ServerAccess::network(server)](TimePoint deadline) {
    network.poll_until(deadline);
    return true;
  };
  return {store, store->fleet_id(), subscribe, std::make_shared<MachineClock>(), wait_until};
}

Result<WorldMember*> join_when_set_up(Server& server, const CellOptions& cells,
                                      const std::shared_ptr<const WorldSeed>& seed, const WorldServices& services) {
  const TimePoint deadline = services.clock->now() + longest_wait;
  JoinAttempts attempts;
  for (int attempt = 0; services.clock->now() < deadline; ++attempt) {
    if (Result<WorldMember*> member = join_world(server, cells, seed, services, attempts);
        !member || *member != nullptr)
      return member;
    if (attempt == quiet_attempts)
      ServerAccess::logger(server).info("waiting for another server to set the world up, or for its lease to end");
    server.wait(retry_period);
    if (ServerAccess::take_stop_request(server))
      return Error{ErrorCode::Unavailable, "stopped before it joined the world"};
  }
  return Error{ErrorCode::Unavailable, "another server is still setting the world up, or has the store to itself"};
}

}  // namespace

Result<WorldMember*> join_shared_world(Server& server, const HostingOptions& options) {
  if (options.rooms.cluster.url.empty() || !is_postgres_url(options.store.file))
    return Error{ErrorCode::InvalidArgument, "--cell-size needs --cluster, and a postgresql:// URL as --store"};
  const auto model = std::make_shared<SchemaModel>(ServerAccess::processor(server).model());
  Result<WorldSeed> seed = options.world_file.empty() ? WorldSeed{} : WorldSeed::read(options.world_file, model);
  if (!seed) return seed.error();
  try {
    return join_when_set_up(server, options.cells, std::make_shared<WorldSeed>(std::move(*seed)),
                            connect(server, options, model));
  } catch (const StoreError& failure) {
    return failure.error();
  }
}

}  // namespace mayfly::detail
