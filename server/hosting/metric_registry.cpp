#include "metric_registry.h"

#include <prometheus/text_serializer.h>

#include <algorithm>

#include "log/log_output.h"

namespace mayfly::detail {
namespace {

void raise_to(prometheus::Counter& counter, std::uint64_t total) {
  counter.Increment(static_cast<double>(total) - counter.Value());
}

}  // namespace

MetricRegistry::MetricRegistry(std::shared_ptr<const SchemaModel> model, const std::string& version)
    : model_(std::move(model)),
      sent_bytes_(counters("sent_bytes_total", "To the sockets.").Add({})),
      received_bytes_(counters("received_bytes_total", "From the sockets.").Add({})),
      dropped_lines_(counters("log_dropped_lines_total", "While standard error was not being read.").Add({})) {
  gauges("build_info", "Always 1.").Add({{"version", version}}).Set(1);
}

auto MetricRegistry::counters(const std::string& name, const std::string& help) -> Counters& {
  return prometheus::BuildCounter().Name("mayfly_" + name).Help(help).Register(registry_);
}

auto MetricRegistry::gauges(const std::string& name, const std::string& help) -> Gauges& {
  return prometheus::BuildGauge().Name("mayfly_" + name).Help(help).Register(registry_);
}

auto MetricRegistry::histograms(const std::string& name, const std::string& help) -> Histograms& {
  return prometheus::BuildHistogram().Name("mayfly_" + name).Help(help).Register(registry_);
}

std::shared_ptr<std::atomic<double>> MetricRegistry::add_to_greatest(prometheus::Gauge& gauge) {
  auto value = std::make_shared<std::atomic<double>>(0);
  const std::scoped_lock lock(mutex_);
  std::erase_if(greatest_[&gauge], [](const auto& weak) { return weak.expired(); });
  greatest_[&gauge].push_back(value);
  return value;
}

void MetricRegistry::note_traffic(const Traffic& traffic) {
  raise_to(sent_bytes_, traffic.bytes_sent);
  raise_to(received_bytes_, traffic.bytes_received);
}

std::string MetricRegistry::text() {
  const std::scoped_lock lock(mutex_);
  raise_to(dropped_lines_, LogOutput::instance()->dropped_lines());
  for (const auto& [gauge, values] : greatest_) {
    double greatest = 0;
    for (const auto& weak : values) {
      if (const auto value = weak.lock()) greatest = std::max(greatest, value->load());
    }
    gauge->Set(greatest);
  }
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

}  // namespace mayfly::detail
