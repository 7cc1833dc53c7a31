#include "mayfly/worker.h"

#include <CLI/CLI.hpp>

#include "base/printable.h"
#include "base/random_id.h"
#include "flags/exit_status.h"
#include "flags/flags.h"

namespace mayfly {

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
  flags::add_client_flags(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : detail::usage_status;
  }
  // The default name is random, because a second login with the same name would replace the first.
  if (name.empty() && options.join_payload.empty()) name = "worker-" + detail::random_id().substr(0, 8);
  if (!name.empty()) options.join_payload = name + " " + std::string(worker_attribute);

  try {
    Client worker{schema, options};
    if (set_up) set_up(worker);
    bool is_refused = false;
    const Subscription watch = worker.scene().on<UpdateFrame>([&](const Frame& frame) {
      const auto* joined = worker.world().find<Connected>(worker.world().connection());
      if (joined == nullptr || frame.replay || joined->identity.has(worker_attribute)) return;
      is_refused = true;
      worker.disconnect();
    });
    const Result<> outcome = worker.run();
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
