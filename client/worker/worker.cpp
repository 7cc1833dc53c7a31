#include "mayfly/worker.h"

#include <CLI/CLI.hpp>

#include "base/printable.h"
#include "base/random_id.h"
#include "flags/exit_status.h"
#include "flags/flags.h"
#include "log/logger.h"
#include "net/network.h"

namespace mayfly {
namespace {

/// Whether the same connection could succeed a moment later. A room may have yet to be created.
bool is_worth_retrying(DisconnectReason reason) {
  using enum DisconnectReason;
  return reason == LinkLost || reason == ConnectFailed || reason == TimedOut || reason == ServerFull ||
         reason == Overloaded || reason == NoSuchRoom || reason == RoomFailed || reason == Unavailable;
}

/// Runs the worker, and connects again whenever the server cannot be reached, until that has failed for `patience`.
Result<> run_with_retries(Client& worker, Duration patience, const ClientOptions& options) {
  // Client::run() watches the signals only while it runs.
  const std::unique_ptr<detail::Network> network = detail::make_socket_network();
  bool is_stopped = false;
  const detail::Registration signals =
      options.handle_signals ? network->watch_signals(detail::stop_signals, [&is_stopped] { is_stopped = true; })
                             : nullptr;
  std::optional<DisconnectReason> reason;
  bool has_joined = false;
  const Subscription watch = worker.scene().on<UpdateFrame>([&](const Frame& frame) {
    World& world = worker.world();
    if (frame.replay) return;
    has_joined = has_joined || world.has<Connected>(world.connection());
    if (const auto* end = world.find<Disconnected>(world.connection())) reason = end->reason;
  });

  TimePoint give_up_at = network->now() + patience;
  for (int attempt = 0;; ++attempt) {
    reason.reset();
    Result<> outcome = worker.run();
    if (std::exchange(has_joined, false)) {
      attempt = 0;
      give_up_at = network->now() + patience;
    }
    if (outcome || !reason || !is_worth_retrying(*reason) || network->now() >= give_up_at) return outcome;
    if (attempt == 0)
      options.logger->warn("{}; trying again for {} s", outcome.error().message, Seconds(patience).count());
    const Duration longest = std::chrono::milliseconds{125} * (1 << std::min(attempt, 4));
    const TimePoint retry_at = network->now() + longest / 2 + Duration(detail::random_number() % (longest.count() / 2));
    for (network->poll(); !is_stopped && network->now() < retry_at;) network->poll_until(retry_at);
    if (is_stopped) return {};
  }
}

}  // namespace

int work(int argc, const char* const* argv, const Schema& schema, const SetUpWorker& set_up, WorkerOptions defaults) {
  ClientOptions& options = defaults.client;
  std::string name;
  CLI::App app{defaults.description};
  app.add_option("URL", options.url, "The server")->capture_default_str();
  CLI::Option* payload = app.add_option("--payload", options.join_payload, "What to give the server's authenticator");
  app.add_option("--name", name, "The name to ask a --dev server for; random by default")
      ->check(flags::one_word)
      ->excludes(payload);
  app.add_option("--capture", options.capture.file, "Record the session to this file");
  flags::add_duration(app, "--retry-for", defaults.retry_for,
                      "Seconds to keep trying to connect, at first and after losing the server");
  flags::add_room_flags(app, options);
  flags::add_client_flags(app, options);
  try {
    flags::parse(app, argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : detail::usage_status;
  }
  // The default name is random, because a second login with the same name would replace the first.
  if (name.empty() && options.join_payload.empty()) name = "worker-" + detail::random_id().substr(0, 8);
  if (!name.empty()) options.join_payload = name + " " + std::string(worker_attribute);

  try {
    options.logger = detail::logger_or_default(options.logger);
    Client worker{schema, options};
    if (set_up) set_up(worker);
    bool is_refused = false;
    const Subscription watch = worker.scene().on<UpdateFrame>([&](const Frame& frame) {
      const auto* joined = worker.world().find<Connected>(worker.world().connection());
      if (joined == nullptr || frame.replay || joined->identity.has(worker_attribute)) return;
      is_refused = true;
      worker.disconnect();
    });
    const Result<> outcome = run_with_retries(worker, defaults.retry_for, options);
    if (is_refused)
      return detail::report(
          {ErrorCode::PermissionDenied,
           "the server did not grant 'worker': run it with --dev, or use a token with that attribute"});
    return outcome ? 0 : detail::report(outcome.error());
  } catch (...) {
    std::cerr << detail::describe_exception() << '\n';
    return 1;
  }
}

}  // namespace mayfly
