#pragma once

#include <memory>
#include <optional>
#include <string>

#include "admin_server.h"
#include "agones.h"
#include "metrics.h"
#include "net/network.h"

namespace mayfly::detail {

/// What a hosted program shows its operator: health checks, metrics, and reports to Agones.
class Operations {
 public:
  /// `options` must outlive it.
  Operations(const HostingOptions& options, const Schema& schema, Agones::WhenIdle when_idle)
      : options_(options),
        schema_(schema),
        when_idle_(when_idle),
        logger_(*options.server.logger),
        health_(options.stall_limit) {}

  /// Call it first, so that health checks are answered while a large store is loading.
  Result<> start();
  /// Call it last, since Agones then deletes the pod.
  void finish();

  [[nodiscard]] ServerHealth& health() { return health_; }
  /// Null without --admin.
  [[nodiscard]] const std::shared_ptr<MetricRegistry>& metrics() const { return metrics_; }
  /// Where Agones exposes the URLs that the server listens on. Empty without Agones.
  Result<std::string> find_public_url();
  /// Reloads the admin token.
  Registration reload_on_sighup(Network& network);

 private:
  const HostingOptions& options_;
  const Schema& schema_;
  Agones::WhenIdle when_idle_;
  spdlog::logger& logger_;
  ServerHealth health_;
  std::shared_ptr<MetricRegistry> metrics_;
  std::optional<AdminServer> admin_;
  std::optional<Agones> agones_;
};

}  // namespace mayfly::detail
