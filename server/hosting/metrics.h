#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <map>
#include <string>
#include <vector>

#include "peers/monitor.h"
#include "store/server_store.h"

namespace mayfly::detail {

class Recorder;

/// The metrics that /metrics serves. No label contains text from a client, so clients cannot increase the cardinality.
class Metrics final : public Monitor {
 public:
  Metrics(std::shared_ptr<const SchemaModel> model, const std::string& version);

  void watch(const ServerStore& store);
  void watch(const Recorder& recorder);
  /// Thread-safe.
  [[nodiscard]] std::string text() const;

  void ticked(const Tick& tick) override;
  void system_ran(std::string_view name, Duration time) override;
  void round_trip(Duration time) override;
  void sent(std::uint32_t table, std::size_t bytes) override;
  void answered(const CommandType* command, CommandStatus status) override;
  void refused_write(std::uint32_t component_id) override;
  void connection_refused(DisconnectReason reason) override;
  void disconnected(DisconnectReason reason) override;

 private:
  using Counters = prometheus::Family<prometheus::Counter>;
  using Gauges = prometheus::Family<prometheus::Gauge>;
  using Histograms = prometheus::Family<prometheus::Histogram>;

  Counters& counters(const std::string& name, const std::string& help);
  Gauges& gauges(const std::string& name, const std::string& help);
  Histograms& histograms(const std::string& name, const std::string& help);

  std::shared_ptr<const SchemaModel> model_;
  prometheus::Registry registry_;
  prometheus::Histogram& tick_times_;
  Histograms& system_times_;
  prometheus::Histogram& round_trips_;
  Counters& commands_;
  Counters& refused_writes_;
  Counters& refused_connections_;
  Counters& disconnections_;
  /// Run after each tick, to update the series that are polled.
  std::vector<std::function<void(const Tick&)>> updates_;

  // Caches that save the hot paths a look-up by labels.
  std::vector<prometheus::Counter*> bytes_by_table_;
  std::map<std::string, prometheus::Histogram*, std::less<>> times_by_system_;
  std::map<std::pair<const CommandType*, CommandStatus>, prometheus::Counter*> outcomes_;
};

}  // namespace mayfly::detail
