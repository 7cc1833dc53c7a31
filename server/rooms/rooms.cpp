#include "mayfly/rooms.h"

#include "hosting/operations.h"
#include "room_host_core.h"
#include "settings/settings_table.h"

namespace mayfly {
namespace {

using detail::ServerHealth;

Result<> run_rooms(HostingOptions options, const Schema& schema, std::vector<RoomType> types) {
  if (options.cells.size != 0)
    return Error{ErrorCode::InvalidArgument, "a room host cannot share a world: leave out --cell-size"};
  detail::Operations operations(options, schema, detail::Agones::WhenIdle::BecomeReady);
  if (Result<> started = operations.start(); !started) return started;
  if (ClusterOptions& cluster = options.rooms.cluster; !cluster.url.empty() && cluster.public_url.empty()) {
    const Result<std::string> url = operations.find_public_url();
    if (!url) return url.error();
    cluster.public_url = *url;
  }
  if (options.server.capture.build_id.empty()) options.server.capture.build_id = options.version;

  Result<> outcome;
  {
    detail::RoomHostCore host(schema, std::move(types), options, detail::make_socket_network());
    if (operations.metrics()) host.set_metrics(operations.metrics());
    const detail::Registration hang_up =
        options.server.handle_signals ? operations.reload_on_sighup(host.network()) : nullptr;
    outcome = host.run([&] {
      operations.health().note(host.is_draining() ? ServerHealth::Phase::Draining : ServerHealth::Phase::Serving);
      operations.health().note_occupancy({host.rooms().occupant_count(), host.rooms().rooms().size()});
    });
    operations.health().note(ServerHealth::Phase::Stopping);
  }
  operations.finish();
  return outcome;
}

}  // namespace

RoomHost::RoomHost(const Schema& schema, std::vector<RoomType> types, HostingOptions options)
    : core_(std::make_unique<detail::RoomHostCore>(schema, std::move(types), std::move(options),
                                                   detail::make_socket_network())) {}

RoomHost::~RoomHost() = default;

Result<> RoomHost::listen() { return core_->listen(); }
const std::string& RoomHost::url() const { return core_->url(); }
Result<> RoomHost::run() { return core_->run(); }
void RoomHost::drain() { core_->drain(); }
void RoomHost::stop() { core_->stop(); }

RoomHosting::RoomHosting(HostingOptions defaults) : Hosting(std::move(defaults)) {
  table().add_room_settings(options());
}

int RoomHosting::run(const Schema& schema, std::vector<RoomType> types) {
  return run_program([&](const HostingOptions& options) { return run_rooms(options, schema, std::move(types)); });
}

int host_rooms(int argc, const char* const* argv, const Schema& schema, std::vector<RoomType> types,
               HostingOptions defaults) {
  RoomHosting hosting(std::move(defaults));
  if (const std::optional<int> status = hosting.parse(argc, argv)) return *status;
  return hosting.run(schema, std::move(types));
}

}  // namespace mayfly
