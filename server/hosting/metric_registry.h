#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "mayfly/core/connection.h"
#include "schema/model.h"

namespace mayfly::detail {

/// The metrics that /metrics serves. Thread-safe.
class MetricRegistry {
 public:
  using Counters = prometheus::Family<prometheus::Counter>;
  using Gauges = prometheus::Family<prometheus::Gauge>;
  using Histograms = prometheus::Family<prometheus::Histogram>;

  MetricRegistry(std::shared_ptr<const SchemaModel> model, const std::string& version);

  [[nodiscard]] const SchemaModel& model() const { return *model_; }
  // Each adds the prefix, and gives the same family for the same name.
  Counters& counters(const std::string& name, const std::string& help);
  Gauges& gauges(const std::string& name, const std::string& help);
  Histograms& histograms(const std::string& name, const std::string& help);
  /// The gauge shows the greatest of the values that are still in use.
  std::shared_ptr<std::atomic<double>> add_to_greatest(prometheus::Gauge& gauge);

  /// The totals of the process's sockets. Only one thread may call it.
  void note_traffic(const Traffic& traffic);
  [[nodiscard]] std::string text();

 private:
  std::shared_ptr<const SchemaModel> model_;
  prometheus::Registry registry_;
  prometheus::Counter& sent_bytes_;
  prometheus::Counter& received_bytes_;
  prometheus::Counter& dropped_lines_;
  std::mutex mutex_;
  std::map<prometheus::Gauge*, std::vector<std::weak_ptr<std::atomic<double>>>> greatest_;
};

}  // namespace mayfly::detail
