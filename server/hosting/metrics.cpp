#include "metrics.h"

#include <utility>

#include "base/printable.h"
#include "room/tick_processor.h"
#include "server/server_access.h"
#include "zone/join_world.h"

namespace mayfly::detail {
namespace {

using Buckets = prometheus::Histogram::BucketBoundaries;

Buckets work_buckets() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.25, 1};
}
Buckets round_trip_buckets() { return {0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5, 1, 2.5}; }

}  // namespace

Metrics::Metrics(std::shared_ptr<MetricRegistry> registry, const std::optional<std::string>& room_type)
    : registry_(std::move(registry)), room_type_(room_type.value_or("")) {
  if (!room_type) return;
  tick_times_ = &registry_->histograms("tick_duration_seconds", "From the start of receiving to the end of sending.")
                     .Add(with_type(), work_buckets());
  round_trips_ =
      &registry_->histograms("round_trip_seconds", "To a client and back, with the wait for a frame at each end.")
           .Add(with_type(), round_trip_buckets());
  auto& bytes = registry_->counters("component_sent_bytes_total", "State and events, to all clients together.");
  for (const ComponentType& type : registry_->model().components())
    bytes_by_table_.push_back(&bytes.Add(with_type({{"component", type.name}})));

  const auto follow = [this](prometheus::Gauge& gauge, std::size_t Tick::* count) {
    polled_.push_back({[count](const Tick& tick) { return static_cast<double>(tick.*count); }, &gauge});
  };
  auto& clients = registry_->gauges("clients", "Sessions, by what they are now.");
  follow(clients.Add(with_type({{"state", "player"}})), &Tick::players);
  follow(clients.Add(with_type({{"state", "worker"}})), &Tick::workers);
  follow(clients.Add(with_type({{"state", "reconnecting"}})), &Tick::reconnecting);
  follow(registry_->gauges("entities", "Replicated entities in the world.").Add(with_type()), &Tick::entities);
}

Metrics::~Metrics() {
  for (const Polled& series : polled_) {
    if (series.gauge != nullptr) series.gauge->Decrement(series.value);
  }
}

prometheus::Labels Metrics::with_type(prometheus::Labels labels) const {
  if (!room_type_.empty()) labels["room_type"] = room_type_;
  return labels;
}

void Metrics::watch(Server& server) {
  ServerAccess::watch(server, *this);
  const Recorder& recorder = ServerAccess::processor(server).recorder();
  auto& running = registry_->gauges("capturing", "The sessions that are being recorded there.");
  polled_.push_back({[&recorder](const Tick& /*tick*/) { return recorder.running() ? 1.0 : 0.0; },
                     &running.Add(with_type({{"to", "file"}}))});
  polled_.push_back({[&recorder](const Tick& /*tick*/) { return recorder.keeps_recent() ? 1.0 : 0.0; },
                     &running.Add(with_type({{"to", "flight_recorder"}}))});
  auto& failures =
      registry_->counters("capture_failures_total", "Captures that a failure has stopped, and flight files not saved.");
  polled_.push_back({[&recorder](const Tick& /*tick*/) { return static_cast<double>(recorder.failure_count()); },
                     nullptr, &failures.Add(with_type())});
}

void Metrics::watch(const ServerStore& store) {
  store_ = &store;
  store_lag_ = registry_->add_to_greatest(
      registry_->gauges("store_lag_seconds", "The age of the oldest change that is not on disk.").Add(with_type()));
  const auto follow = [&](prometheus::Counter& counter, auto read) {
    polled_.push_back({[&store, read](const Tick& /*tick*/) { return static_cast<double>(read(store.figures())); },
                       nullptr, &counter});
  };
  using Figures = ServerStore::Figures;
  follow(registry_->counters("store_commit_seconds_total", "Spent on commits, off the tick's thread.").Add(with_type()),
         [](const Figures& figures) { return Seconds(figures.time_committing).count(); });
  auto& outcomes = registry_->counters("store_commits_total", "Commits that have ended.");
  follow(outcomes.Add(with_type({{"outcome", "ok"}})), [](const Figures& figures) { return figures.commits; });
  follow(outcomes.Add(with_type({{"outcome", "failed"}})), [](const Figures& figures) { return figures.failures; });
}

void Metrics::watch(WorldMember& member) {
  // The first series reads them for the rest.
  const auto figures = std::make_shared<ZoneFigures>();
  polled_.push_back(
      {[&member, figures](const Tick& /*tick*/) { return static_cast<double>((*figures = member.figures()).servers); },
       &registry_->gauges("world_servers", "Those that share the world, as this one knows them.").Add({})});
  const auto reader = [figures](auto read) {
    return [figures, read](const Tick& /*tick*/) { return static_cast<double>(std::invoke(read, *figures)); };
  };
  const auto gauge = [&](prometheus::Gauge& series, auto read) { polled_.push_back({reader(read), &series}); };
  const auto count = [&](prometheus::Counter& series, auto read) {
    polled_.push_back({reader(read), nullptr, &series});
  };
  gauge(registry_->gauges("world_cells", "Those in which this server has entities.").Add({}), &ZoneFigures::cells);
  auto& entities = registry_->gauges("world_entities", "This server's own, and its copies of others'.");
  gauge(entities.Add({{"kind", "own"}}), &ZoneFigures::entities);
  gauge(entities.Add({{"kind", "copy"}}), &ZoneFigures::copies);
  count(registry_->counters("world_departures_total", "Entities handed to another server.").Add({}),
        &ZoneFigures::departures);
  auto& arrivals =
      registry_->counters("world_arrivals_total", "Entities handed to this server, by the ticks that it took.");
  for (std::size_t ticks = 1; ticks < figures->arrivals.size(); ++ticks) {
    const std::string label = std::to_string(ticks) + (ticks + 1 == figures->arrivals.size() ? "+" : "");
    count(arrivals.Add({{"ticks", label}}), [ticks](const ZoneFigures& all) { return all.arrivals.at(ticks); });
  }
  count(registry_->counters("world_recoveries_total", "Entities loaded after their server died.").Add({}),
        &ZoneFigures::recoveries);
  count(registry_->counters("world_skipped_ticks_total", "Ticks for which the server was too late.").Add({}),
        &ZoneFigures::skipped_ticks);
  auto& bytes = registry_->counters("world_bytes_total", "Between this server and the others.");
  count(bytes.Add({{"direction", "sent"}}), [](const ZoneFigures& all) { return all.traffic.bytes_sent; });
  count(bytes.Add({{"direction", "received"}}), [](const ZoneFigures& all) { return all.traffic.bytes_received; });
}

void Metrics::ticked(const Tick& tick) {
  tick_times_->Observe(Seconds(tick.time).count());
  if (room_type_.empty()) registry_->note_traffic(tick.traffic);
  if (store_ != nullptr) *store_lag_ = Seconds(store_->figures().lag).count();
  for (Polled& series : polled_) {
    const double value = series.read(tick);
    const double change = value - std::exchange(series.value, value);
    if (change != 0) series.gauge != nullptr ? series.gauge->Increment(change) : series.counter->Increment(change);
  }
}

void Metrics::system_ran(std::string_view name, Duration time) {
  auto found = times_by_system_.find(name);
  if (found == times_by_system_.end()) {
    prometheus::Histogram& times =
        registry_->histograms("system_duration_seconds", "A system's three hooks in one tick.")
            .Add(with_type({{"system", name.empty() ? "unnamed" : printable(name)}}), work_buckets());
    found = times_by_system_.emplace(name, &times).first;
  }
  found->second->Observe(Seconds(time).count());
}

void Metrics::round_trip(Duration time) { round_trips_->Observe(Seconds(time).count()); }

void Metrics::sent(std::uint32_t table, std::size_t bytes) {
  bytes_by_table_[table]->Increment(static_cast<double>(bytes));
}

void Metrics::answered(const CommandType* command, CommandStatus status) {
  prometheus::Counter*& counter = outcomes_[{command, status}];
  if (counter == nullptr) {
    counter = &registry_->counters("commands_total", "Requests that have ended.")
                   .Add(with_type({{"command", command != nullptr ? command->name : "unknown"},
                                   {"status", std::string(to_string(status))}}));
  }
  counter->Increment();
}

void Metrics::refused_write(std::uint32_t component_id) {
  registry_->counters("refused_writes_total", "Clients' writes that were not applied.")
      .Add(with_type({{"component", registry_->model().find_component(component_id)->name}}))
      .Increment();
}

void Metrics::connection_refused(DisconnectReason reason) {
  registry_->counters("refused_connections_total", "Connections that did not get in.")
      .Add(with_type({{"reason", std::string(to_string(reason))}}))
      .Increment();
}

void Metrics::disconnected(DisconnectReason reason) {
  registry_->counters("disconnections_total", "Sessions that have ended.")
      .Add(with_type({{"reason", std::string(to_string(reason))}}))
      .Increment();
}

}  // namespace mayfly::detail
