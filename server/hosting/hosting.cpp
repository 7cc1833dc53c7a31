#include "mayfly/hosting.h"

#include <spdlog/logger.h>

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
#include "platform/process.h"
#include "platform/signals.h"
#include "settings/settings_table.h"

namespace mayfly {
Hosting::Hosting(HostingOptions defaults)
    : options_(std::move(defaults)), table_(std::make_unique<detail::SettingsTable>(options_)), settings_(*table_) {}

Hosting::~Hosting() = default;

std::optional<int> Hosting::parse(int argc, const char* const* argv) {
  detail::use_utf8_streams();
  if (const auto status =
          table_->parse(detail::utf8_arguments(argc, argv), detail::environment_entries(), std::cout, std::cerr))
    return status;
  const Result<> checked = options_.dev ? detail::check_dev_options(options_.server) : Result<>{};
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
  detail::ignore_incidental_signals();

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
