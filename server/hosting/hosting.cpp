#include "mayfly/hosting.h"

#include <spdlog/logger.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "base/letter_case.h"
#include "base/printable.h"
#include "dev_mode.h"
#include "flags/exit_status.h"
#include "hosted_run.h"
#include "json_log.h"
#include "log/log_output.h"
#include "log/logger.h"
#include "net/descriptor_limit.h"
#include "settings/settings_table.h"

namespace mayfly {
namespace {

void ignore_unless_handled(int signal) {
  if (const auto handler = std::signal(signal, SIG_IGN); handler != SIG_DFL) std::ignore = std::signal(signal, handler);
}

}  // namespace

Hosting::Hosting(HostingOptions defaults)
    : options_(std::move(defaults)), table_(std::make_unique<detail::SettingsTable>(options_)), settings_(*table_) {}

Hosting::~Hosting() = default;

std::optional<int> Hosting::parse(int argc, const char* const* argv) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  if (const auto status = table_->parse({argv, argv + argc}, environment, std::cout, std::cerr)) return status;
  const Result<> checked = options_.dev ? detail::check_dev_urls(options_.server.url) : Result<>{};
  return checked ? std::nullopt : std::optional(detail::report(checked.error()));
}

int Hosting::run(const Schema& schema, const SetUpGame& set_up) {
  return run_program([&](const HostingOptions& options) { return detail::run_hosted(options, schema, set_up); });
}

int Hosting::run_program(const std::function<Result<>(const HostingOptions&)>& serve) {
  const std::shared_ptr<spdlog::logger> logger = options_.server.logger =
      detail::logger_or_default(options_.server.logger);
  const bool is_json = detail::lower_case(options_.log_format) == "json";
  if (is_json) detail::log_as_json(*logger);
  if (!options_.log_level.empty()) logger->set_level(spdlog::level::from_str(detail::lower_case(options_.log_level)));
  detail::raise_descriptor_limit();
  // A failed write is reported by its caller, and must not kill the process. Nor must SIGUSR1 when there is no flight
  // recorder, or SIGHUP while the server is starting.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(signal, SIG_IGN);
  for (const int signal : {SIGUSR1, SIGHUP}) ignore_unless_handled(signal);

  Result<> outcome;
  try {
    HostingOptions options = options_;
    if (options.dev) outcome = detail::trust_everyone(options.server);
    if (outcome) outcome = serve(options);
  } catch (...) {
    outcome = Error{ErrorCode::InvalidArgument, detail::describe_exception()};
  }
  if (outcome) return 0;
  is_json ? logger->critical("{}", outcome.error().message)
          : detail::LogOutput::instance()->write_last(outcome.error().message + '\n');
  return 1;
}

int host(int argc, const char* const* argv, const Schema& schema, const SetUpGame& set_up, HostingOptions defaults) {
  Hosting hosting(std::move(defaults));
  if (const std::optional<int> status = hosting.parse(argc, argv)) return *status;
  return hosting.run(schema, set_up);
}

}  // namespace mayfly
