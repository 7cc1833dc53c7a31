#include "hosted_run.h"

#include <spdlog/logger.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "admin_server.h"
#include "agones.h"
#include "base/parse_number.h"
#include "base/printable.h"
#include "base/time_stamp.h"
#include "drain.h"
#include "metrics.h"
#include "room/tick_processor.h"
#include "seeding.h"
#include "server/server_access.h"
#include "store/store_path.h"

namespace mayfly::detail {
namespace {

/// One run of a server, with its store, admin endpoints and Agones reporting.
class HostedRun {
 public:
  HostedRun(const HostingOptions& options, const Schema& schema)
      : options_(options), schema_(schema), logger_(*options.server.logger), health_(options.stall_limit) {}

  Result<> run(const SetUpGame& set_up) {
    if (Result<> apart = check_files(); !apart) return apart;
    // Started first, so that health checks are answered while a large store is loading.
    if (Result<> started = start_admin(); !started) return started;
    if (Result<> started = start_agones(); !started) return started;

    Server server(schema_, server_options());
    if (metrics_) ServerAccess::watch(server, *metrics_);
    std::optional<Drain> drain;
    if (options_.server.handle_signals) drain.emplace(server, options_.drain_time);
    const Registration hang_up = options_.server.handle_signals ? reload_on_sighup(server) : nullptr;
    if (metrics_) metrics_->watch(ServerAccess::processor(server).recorder());
    if (Result<> filled = fill_world(server); !filled) return filled;
    if (set_up) set_up(server);
    if (Result<> listening = server.listen(); !listening) return listening;

    const auto note = [&] {
      health_.note(server.admitting() ? ServerHealth::Phase::Serving : ServerHealth::Phase::Draining);
    };
    const Subscription ticks = server.scene().on<UpdateFrame>([&](const UpdateFrame& /*frame*/) { note(); });
    note();
    const Result<> served = server.run();
    const Result<> finished = finish(server);
    return served ? finished : served;
  }

 private:
  [[nodiscard]] ServerOptions server_options() const {
    ServerOptions options = options_.server;
    options.handle_signals = false;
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
      return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    };
    for (const char* ending : store_suffixes) {
      if (real(capture) != real(store).concat(ending)) continue;
      return Error{ErrorCode::InvalidArgument,
                   "the capture would replace " + printable(store) + ending + ": give it a file of its own"};
    }
    return {};
  }

  Result<> start_admin() {
    if (options_.admin.address.empty()) return {};
    metrics_.emplace(SchemaAccess::model(schema_), options_.version);
    const Result<std::string> url = admin_.emplace(health_, [this] { return metrics_->text(); }).listen(options_.admin);
    if (!url) return url.error();
    logger_.info("admin on {}", *url);
    return {};
  }

  Registration reload_on_sighup(Server& server) {
    return ServerAccess::network(server).watch_signals(std::array{SIGHUP}, [this, &server] {
      if (const Result<> reloaded = admin_ ? admin_->reload_token() : Result<>{}; !reloaded)
        logger_.error("did not reload the admin token, so nothing changes: {}", reloaded.error().message);
      // reload_keys() logs its own result.
      std::ignore = server.reload_keys();
    });
  }

  Result<> start_agones() {
    const char* text = std::getenv("AGONES_SDK_HTTP_PORT");  // NOLINT(concurrency-mt-unsafe): nothing here sets any
    if (text == nullptr || *text == '\0') return {};
    const std::uint16_t port = parse_number<std::uint16_t>(text).value_or(0);
    if (port == 0) return Error{ErrorCode::InvalidArgument, "AGONES_SDK_HTTP_PORT must be a port, from 1 to 65535"};
    agones_.emplace(port, health_, logger_);
    return {};
  }

  Result<> fill_world(Server& server) {
    const Result<Store*> store = options_.store.file.empty() ? nullptr : open_store(server, options_.store);
    if (!store) return store.error();
    if (*store != nullptr && metrics_) metrics_->watch(static_cast<const ServerStore&>(**store));
    return options_.world_file.empty() ? Result<>() : load_world(options_.world_file, server);
  }

  Result<> finish(Server& server) {
    health_.note(ServerHealth::Phase::Stopping);
    // Systems are removed first, so that what they write during teardown is saved.
    server.scene().remove_all_systems();
    const Result<> stored = ServerAccess::processor(server).finish_store(ServerAccess::network(server).now());
    const Result<> captured = server.capture().stop();
    // Last, since Agones then deletes the pod.
    if (agones_) agones_->shut_down();
    return stored ? captured : stored;
  }

  const HostingOptions& options_;
  const Schema& schema_;
  spdlog::logger& logger_;
  ServerHealth health_;
  std::optional<Metrics> metrics_;
  std::optional<AdminServer> admin_;
  std::optional<Agones> agones_;
};

}  // namespace

Result<> run_hosted(const HostingOptions& options, const Schema& schema, const SetUpGame& set_up) {
  return HostedRun(options, schema).run(set_up);
}

}  // namespace mayfly::detail
