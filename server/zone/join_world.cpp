#include "join_world.h"

#include <spdlog/fmt/fmt.h>
#include <future>

#include "room/room.h"
#include "server/server_access.h"
#include "shared_store/lease_table.h"
#include "shared_store/open_store.h"
#include "zone_server.h"

namespace mayfly::detail {
namespace {

void check_options(const CellOptions& options) {
  if (!std::isfinite(options.size) || options.size <= 0) misuse({"a cell's size must be above 0"});
  if (options.border < 1 || options.border > 1000) misuse({"the border must be from 1 to 1000 cells"});
  if (!std::isfinite(options.margin) || options.margin < 0 || options.margin > 0.5)
    misuse({"the margin must be from 0 to 0.5 of a cell"});
}

/// Those that all servers must share.
std::string settings_of(Server& server, const CellOptions& options) {
  return fmt::format("the schema {:x}\na position precision of {}\na tick of {} s\na cell size of {}\na margin of {}\n",
                     hash_of(ServerAccess::processor(server).model().descriptors()),
                     ServerAccess::room(server).options().position_precision,
                     server.scene().loop().frame_duration().count(), options.size, options.margin);
}

}  // namespace

Result<WorldMember*> join_world(Server& server, const CellOptions& options,
                                const std::shared_ptr<const WorldSeed>& seed, WorldServices services,
                                JoinAttempts& attempts) {
  check_options(options);
  TickProcessor& processor = ServerAccess::processor(server);
  const auto inbox = std::make_shared<Inbox>(ServerAccess::network(server));
  StoreQueue& store = *services.store;
  Result<std::unique_ptr<MessageBus>> bus =
      services.subscribe(ServerLinks::subject_of(services.fleet, store.registry().host()),
                         [inbox](std::string packet) { inbox->add_packet(std::move(packet)); });
  if (!bus) return bus.error();

  std::optional<JoinResult> joined_as;
  WorldState state;
  const std::string settings = settings_of(server, options);
  const auto join = [&](StoreTables& tables) {
    WorldTables world(tables, store);
    joined_as = world.join(processor.model(), {.seed = seed}, settings, attempts);
    if (joined_as) state = world.beat({{joined_as->id, joined_as->start.lease->epoch()}}, *services.clock);
  };
  const auto outcome = std::make_shared<std::promise<Result<>>>();
  store.submit(join, [outcome](Result<> joined) { outcome->set_value(std::move(joined)); });
  if (const Result<> joined = outcome->get_future().get(); !joined) return joined.error();
  if (!joined_as) return nullptr;

  const std::shared_ptr<RoomLease> lease = joined_as->start.lease;
  lease->is_committed = true;
  auto& attached = static_cast<LeasedStore&>(attach_store(server, services.store, std::move(joined_as->start)));
  auto zone =
      std::make_unique<ZoneServer>(server, options,
                                   ZoneServer::Start{std::move(services), std::move(*bus), inbox, lease, attached,
                                                     joined_as->id, joined_as->starts_world, std::move(state)});
  WorldMember* member = zone.get();
  processor.attach(std::move(zone), joined_as->starts_world);
  return member;
}

}  // namespace mayfly::detail
