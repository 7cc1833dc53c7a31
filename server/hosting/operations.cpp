#include "operations.h"

#include <spdlog/logger.h>

#include <array>
#include <cstdlib>

#include "base/parse_number.h"
#include "platform/signals.h"

namespace mayfly::detail {

Result<> Operations::start() {
  if (!options_.admin.address.empty()) {
    metrics_ = std::make_shared<MetricRegistry>(SchemaAccess::model(schema_), options_.version);
    const Result<std::string> url = admin_.emplace(health_, [this] { return metrics_->text(); }).listen(options_.admin);
    if (!url) return url.error();
    logger_.info("admin on {}", *url);
  }
  const char* text = std::getenv("AGONES_SDK_HTTP_PORT");  // NOLINT(concurrency-mt-unsafe): nothing here sets any
  if (text == nullptr || *text == '\0') return {};
  const std::uint16_t port = parse_number<std::uint16_t>(text).value_or(0);
  if (port == 0) return Error{ErrorCode::InvalidArgument, "AGONES_SDK_HTTP_PORT must be a port, from 1 to 65535"};
  agones_.emplace(Agones::Options{port, when_idle_, options_.allocation_timeout}, health_, logger_);
  return {};
}

void Operations::finish() {
  if (agones_) agones_->shut_down();
}

Result<std::string> Operations::find_public_url() {
  if (!agones_) return std::string();
  const Result<std::vector<Url>> urls = Url::parse_list(options_.server.url);
  return urls ? agones_->find_public_url(*urls) : urls.error();
}

Registration Operations::reload_on_sighup(Network& network) {
  return network.watch_signals(reload_signals(), [this] {
    if (const Result<> reloaded = admin_ ? admin_->reload_token() : Result<>{}; !reloaded)
      logger_.error("did not reload the admin token, so nothing changes: {}", reloaded.error().message);
  });
}

}  // namespace mayfly::detail
