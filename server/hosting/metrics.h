#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "metric_registry.h"
#include "peers/monitor.h"
#include "store/server_store.h"

namespace mayfly::detail {

class WorldMember;

/// One server's or one room's part of the metrics. The rooms of one type add up in the same series.
///
/// No label contains text from a client, so clients cannot increase the cardinality.
class Metrics final : public Monitor {
 public:
  /// `room_type` is empty for a server with one world, and unset for a room host, which counts only refusals.
  Metrics(std::shared_ptr<MetricRegistry> registry, const std::optional<std::string>& room_type);
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;
  ~Metrics() override;

  /// The metrics must outlive the server.
  void watch(Server& server);
  void watch(const ServerStore& store);
  void watch(WorldMember& member);

  void ticked(const Tick& tick) override;
  void system_ran(std::string_view name, Duration time) override;
  void round_trip(Duration time) override;
  void sent(std::uint32_t table, std::size_t bytes) override;
  void answered(const CommandType* command, CommandStatus status) override;
  void refused_write(std::uint32_t component_id) override;
  void connection_refused(DisconnectReason reason) override;
  void disconnected(DisconnectReason reason) override;

 private:
  /// A series that is polled after each tick. One of the two is set.
  struct Polled {
    std::function<double(const Tick&)> read;
    prometheus::Gauge* gauge = nullptr;
    prometheus::Counter* counter = nullptr;
    /// What this object has added to the series.
    double value = 0;
  };

  [[nodiscard]] prometheus::Labels with_type(prometheus::Labels labels = {}) const;

  std::shared_ptr<MetricRegistry> registry_;
  std::string room_type_;
  prometheus::Histogram* tick_times_ = nullptr;
  prometheus::Histogram* round_trips_ = nullptr;
  std::vector<Polled> polled_;
  const ServerStore* store_ = nullptr;
  std::shared_ptr<std::atomic<double>> store_lag_;

  // Caches that save the hot paths a look-up by labels.
  std::vector<prometheus::Counter*> bytes_by_table_;
  std::map<std::string, prometheus::Histogram*, std::less<>> times_by_system_;
  std::map<std::pair<const CommandType*, CommandStatus>, prometheus::Counter*> outcomes_;
};

}  // namespace mayfly::detail
