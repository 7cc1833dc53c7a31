#include "metrics.h"

#include <prometheus/text_serializer.h>

#include <utility>

#include "base/printable.h"
#include "capture/recorder.h"
#include "log/log_output.h"

namespace mayfly::detail {
namespace {

using Buckets = prometheus::Histogram::BucketBoundaries;

Buckets work_buckets() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.25, 1};
}
Buckets round_trip_buckets() { return {0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5, 1, 2.5}; }

void raise_to(prometheus::Counter& counter, double total) { counter.Increment(total - counter.Value()); }

}  // namespace

Metrics::Metrics(std::shared_ptr<const SchemaModel> model, const std::string& version)
    : model_(std::move(model)),
      tick_times_(histograms("tick_duration_seconds", "From the start of receiving to the end of sending.")
                      .Add({}, work_buckets())),
      system_times_(histograms("system_duration_seconds", "A system's three hooks in one tick.")),
      round_trips_(histograms("round_trip_seconds", "To a client and back, with the wait for a frame at each end.")
                       .Add({}, round_trip_buckets())),
      commands_(counters("commands_total", "Requests that have ended.")),
      refused_writes_(counters("refused_writes_total", "Clients' writes that were not applied.")),
      refused_connections_(counters("refused_connections_total", "Connections that did not get in.")),
      disconnections_(counters("disconnections_total", "Sessions that have ended.")) {
  gauges("build_info", "Always 1.").Add({{"version", version}}).Set(1);
  Counters& bytes = counters("component_sent_bytes_total", "State and events, to all clients together.");
  for (const ComponentType& type : model_->components())
    bytes_by_table_.push_back(&bytes.Add({{"component", type.name}}));

  const auto follow = [this](prometheus::Gauge& gauge, std::size_t Tick::* count) {
    updates_.emplace_back([&gauge, count](const Tick& tick) { gauge.Set(static_cast<double>(tick.*count)); });
  };
  Gauges& clients = gauges("clients", "Sessions, by what they are now.");
  follow(clients.Add({{"state", "player"}}), &Tick::players);
  follow(clients.Add({{"state", "worker"}}), &Tick::workers);
  follow(clients.Add({{"state", "reconnecting"}}), &Tick::reconnecting);
  follow(gauges("entities", "Replicated entities in the world.").Add({}), &Tick::entities);
  updates_.emplace_back([&sent = counters("sent_bytes_total", "To the sockets.").Add({}),
                         &received = counters("received_bytes_total", "From the sockets.").Add({})](const Tick& tick) {
    raise_to(sent, static_cast<double>(tick.traffic.bytes_sent));
    raise_to(received, static_cast<double>(tick.traffic.bytes_received));
  });
  updates_.emplace_back(
      [&dropped = counters("log_dropped_lines_total", "While standard error was not being read.").Add({}),
       output = LogOutput::instance()](const Tick& /*tick*/) {
        raise_to(dropped, static_cast<double>(output->dropped_lines()));
      });
}

void Metrics::watch(const ServerStore& store) {
  prometheus::Gauge& lag = gauges("store_lag_seconds", "The age of the oldest change that is not on disk.").Add({});
  prometheus::Counter& time =
      counters("store_commit_seconds_total", "Spent on commits, off the tick's thread.").Add({});
  Counters& outcomes = counters("store_commits_total", "Commits that have ended.");
  prometheus::Counter& commits = outcomes.Add({{"outcome", "ok"}});
  prometheus::Counter& failures = outcomes.Add({{"outcome", "failed"}});
  updates_.emplace_back([&](const Tick& /*tick*/) {
    const ServerStore::Figures figures = store.figures();
    lag.Set(Seconds(figures.lag).count());
    raise_to(time, Seconds(figures.time_committing).count());
    raise_to(commits, static_cast<double>(figures.commits));
    raise_to(failures, static_cast<double>(figures.failures));
  });
}

void Metrics::watch(const Recorder& recorder) {
  Gauges& running = gauges("capturing", "1 while the session is being recorded there.");
  prometheus::Gauge& to_file = running.Add({{"to", "file"}});
  prometheus::Gauge& to_memory = running.Add({{"to", "flight_recorder"}});
  prometheus::Counter& failures =
      counters("capture_failures_total", "Captures that a failure has stopped, and flight files not saved.").Add({});
  updates_.emplace_back([&](const Tick& /*tick*/) {
    to_file.Set(recorder.running() ? 1 : 0);
    to_memory.Set(recorder.keeps_recent() ? 1 : 0);
    raise_to(failures, static_cast<double>(recorder.failure_count()));
  });
}

std::string Metrics::text() const { return prometheus::TextSerializer().Serialize(registry_.Collect()); }

void Metrics::ticked(const Tick& tick) {
  tick_times_.Observe(Seconds(tick.time).count());
  for (const auto& update : updates_) update(tick);
}

void Metrics::system_ran(std::string_view name, Duration time) {
  auto found = times_by_system_.find(name);
  if (found == times_by_system_.end()) {
    prometheus::Histogram& times =
        system_times_.Add({{"system", name.empty() ? "unnamed" : printable(name)}}, work_buckets());
    found = times_by_system_.emplace(name, &times).first;
  }
  found->second->Observe(Seconds(time).count());
}

void Metrics::round_trip(Duration time) { round_trips_.Observe(Seconds(time).count()); }

void Metrics::sent(std::uint32_t table, std::size_t bytes) {
  bytes_by_table_[table]->Increment(static_cast<double>(bytes));
}

void Metrics::answered(const CommandType* command, CommandStatus status) {
  prometheus::Counter*& counter = outcomes_[{command, status}];
  if (counter == nullptr) {
    counter = &commands_.Add(
        {{"command", command != nullptr ? command->name : "unknown"}, {"status", std::string(to_string(status))}});
  }
  counter->Increment();
}

void Metrics::refused_write(std::uint32_t component_id) {
  refused_writes_.Add({{"component", model_->find_component(component_id)->name}}).Increment();
}

void Metrics::connection_refused(DisconnectReason reason) {
  refused_connections_.Add({{"reason", std::string(to_string(reason))}}).Increment();
}

void Metrics::disconnected(DisconnectReason reason) {
  disconnections_.Add({{"reason", std::string(to_string(reason))}}).Increment();
}

auto Metrics::counters(const std::string& name, const std::string& help) -> Counters& {
  return prometheus::BuildCounter().Name("mayfly_" + name).Help(help).Register(registry_);
}

auto Metrics::gauges(const std::string& name, const std::string& help) -> Gauges& {
  return prometheus::BuildGauge().Name("mayfly_" + name).Help(help).Register(registry_);
}

auto Metrics::histograms(const std::string& name, const std::string& help) -> Histograms& {
  return prometheus::BuildHistogram().Name("mayfly_" + name).Help(help).Register(registry_);
}

}  // namespace mayfly::detail
