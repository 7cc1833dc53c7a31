#include "hosted_run.h"

#include <array>
#include <filesystem>

#include "base/paths.h"
#include "base/printable.h"
#include "base/time_stamp.h"
#include "cluster/public_url.h"
#include "drain.h"
#include "key_set_fetcher.h"
#include "operations.h"
#include "platform/signals.h"
#include "room/tick_processor.h"
#include "seeding.h"
#include "server/server_access.h"
#include "shared_world.h"
#include "store/store_path.h"

namespace mayfly::detail {
namespace {

/// One run of a server, with its store, admin endpoints and Agones reporting.
class HostedRun {
 public:
  HostedRun(const HostingOptions& options, const Schema& schema)
      : options_(options), schema_(schema), operations_(options, schema, Agones::WhenIdle::Stop) {}

  Result<> run(const SetUpGame& set_up) {
    if (Result<> apart = check_files(); !apart) return apart;
    if (!options_.rooms.cluster.url.empty() && options_.cells.size == 0)
      return Error{ErrorCode::InvalidArgument, "only a room host can join a cluster without --cell-size"};
    if (Result<> started = operations_.start(); !started) return started;

    Server server(schema_, server_options());
    if (operations_.metrics()) metrics_.emplace(operations_.metrics(), "").watch(server);
    std::optional<Drain> drain;
    std::array<Registration, 2> hang_up;
    if (options_.server.handle_signals) {
      Network& network = ServerAccess::network(server);
      drain.emplace(server, options_.drain_time);
      // reload_keys() logs its own result.
      hang_up = {operations_.reload_on_sighup(network),
                 network.watch_signals(reload_signals(), [&server] { std::ignore = server.reload_keys(); })};
    }
    if (Result<> filled = fill(server); !filled) return filled;
    if (member_ != nullptr && drain) drain->hand_over_first(*member_);
    if (set_up) set_up(server);
    if (Result<> listening = server.listen(); !listening) return listening;
    if (Result<> published = publish_url(server); !published) return published;

    const auto note = [&] {
      health_.note(server.admitting() ? ServerHealth::Phase::Serving : ServerHealth::Phase::Draining);
      const Monitor::Tick counts = ServerAccess::processor(server).count_peers();
      const std::size_t players = counts.players + counts.reconnecting;
      health_.note_occupancy({players, players != 0 ? 1U : 0U});
      if (health_.is_stop_requested()) server.stop();
    };
    const Subscription ticks = server.scene().on<UpdateFrame>([&](const UpdateFrame& /*frame*/) { note(); });
    note();
    const Result<> served = server.run();
    const Result<> finished = finish(server);
    return served ? finished : served;
  }

 private:
  Result<> fill(Server& server) {
    if (options_.cells.size != 0) {
      const Result<WorldMember*> member = join_shared_world(server, options_);
      if (!member) return member.error();
      member_ = *member;
      if (metrics_) metrics_->watch(*member_);
    } else if (Result<> filled = fill_world(server, options_.store, options_.world_file); !filled) {
      return filled;
    }
    if (const Store* store = find_store(server); store != nullptr && metrics_)
      metrics_->watch(static_cast<const ServerStore&>(*store));
    return {};
  }

  Result<> publish_url(const Server& server) {
    if (member_ == nullptr) return {};
    const std::string& given = options_.rooms.cluster.public_url;
    const Result<std::string> found = given.empty() ? operations_.find_public_url() : given;
    if (!found) return found.error();
    const std::string url = found->empty() ? server.url() : *found;
    member_->set_url(url);
    return check_public_url(url);
  }

  [[nodiscard]] ServerOptions server_options() const {
    ServerOptions options = options_.server;
    options.handle_signals = false;
    if (!options.tokens.fetch) options.tokens.fetch = fetch_key_set;
    if (options.capture.build_id.empty()) options.capture.build_id = options_.version;
    const std::string_view placeholder = "{time}";
    if (const std::size_t start = options.capture.file.find(placeholder); start != std::string::npos)
      options.capture.file.replace(start, placeholder.size(), time_stamp());
    return options;
  }

  /// A capture refuses to overwrite a file with other content, but some of a store's files start empty.
  [[nodiscard]] Result<> check_files() const {
    const std::string& capture = options_.server.capture.file;
    const std::string& store = options_.store.file;
    if (capture.empty() || store.empty()) return {};
    const auto real = [](const std::string& path) {
      return std::filesystem::weakly_canonical(std::filesystem::absolute(to_path(path)));
    };
    for (const char* ending : store_suffixes) {
      if (real(capture) != real(store).concat(ending)) continue;
      return Error{ErrorCode::InvalidArgument,
                   "the capture would replace " + printable(store) + ending + ": give it a file of its own"};
    }
    return {};
  }

  Result<> finish(Server& server) {
    health_.note(ServerHealth::Phase::Stopping);
    // Systems are removed first, so that what they write during teardown is saved.
    server.scene().remove_all_systems();
    const Result<> stored = ServerAccess::processor(server).finish_store(ServerAccess::network(server).now());
    const Result<> captured = server.capture().stop();
    operations_.finish();
    if (member_ != nullptr && member_->has_lost_lease())
      return Error{ErrorCode::Unavailable, "this server has lost its cells to the others: start it again"};
    return stored ? captured : stored;
  }

  const HostingOptions& options_;
  const Schema& schema_;
  Operations operations_;
  ServerHealth& health_ = operations_.health();
  std::optional<Metrics> metrics_;
  /// Null unless servers share the world.
  WorldMember* member_ = nullptr;
};

}  // namespace

Result<> run_hosted(const HostingOptions& options, const Schema& schema, const SetUpGame& set_up) {
  return HostedRun(options, schema).run(set_up);
}

}  // namespace mayfly::detail
