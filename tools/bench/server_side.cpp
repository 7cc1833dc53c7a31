#include <algorithm>
#include <filesystem>
#include <utility>

#include "figures.h"
#include "mayfly/store.h"
#include "replication.h"
#include "runs.h"
#include "stage.h"

namespace bench {
namespace {

using std::chrono::steady_clock;

struct Totals {
  double cpu_ms = 0;
  steady_clock::time_point time;
  std::uint64_t bytes = 0;
  double simulation_ms = 0;
  double assign_ms = 0;
  double patch_ms = 0;
  std::vector<double> tick_ms{};
  std::vector<Written> writes{};
  double thread_ms = 0;
};

mayfly::Server& with_store(mayfly::Server& server, const std::string& file) {
  if (file.empty()) return server;
  remove_store(file);
  require(mayfly::open_store(server, {.file = file}));
  return server;
}

/// Whether a new server finds the same world in the store.
bool is_stored(const Scenario& scenario, std::uint64_t checksum) {
  mayfly::Server server(schema(), quietly(Stage::options_for(scenario)));
  require(mayfly::open_store(server, {.file = scenario.store}));
  return server.world().checksum() == checksum;
}

/// Runs the server's ticks on time, and times them.
class Host {
 public:
  explicit Host(const Scenario& scenario)
      : server_(schema(), quietly(Stage::options_for(scenario))),
        stage_(scenario, with_store(server_, scenario.store)) {
    require(server_.listen());
    server_.begin_frame();
    server_.end_frame();
  }

  [[nodiscard]] mayfly::Server& server() { return server_; }
  [[nodiscard]] const Stage& stage() const { return stage_; }

  /// The first client connects half a tick before the next tick, as a player does on average.
  void invite(const Channel& clients) {
    clients.send(Listening::at(server_.url()));
    next_tick_ = steady_clock::now() - tick_period / 2;
    wait_for_next_tick();
  }

  /// Runs idle ticks until the client process sends a message.
  template <class Message>
  Message idle_until(const Channel& clients) {
    while (true) {
      if (const std::optional<Message> message = clients.poll<Message>()) return *message;
      const double started = thread_cpu_ms();
      server_.begin_frame();
      stage_.welcome_clients();
      server_.end_frame();
      longest_idle_tick_ms_ = std::max(longest_idle_tick_ms_, thread_cpu_ms() - started);
      wait_for_next_tick();
    }
  }

  void run_tick(int tick) {
    const steady_clock::time_point started = steady_clock::now();
    double lap_start = process_cpu_ms();
    const auto lap = [&lap_start] {
      const double now = process_cpu_ms();
      return now - std::exchange(lap_start, now);
    };
    server_.begin_frame();
    totals_.patch_ms += lap();
    stage_.simulate(tick);
    totals_.simulation_ms += lap();
    totals_.writes.push_back({steady_clock::now()});
    stage_.assign(tick);
    totals_.assign_ms += lap();
    server_.end_frame();
    totals_.patch_ms += lap();
    totals_.tick_ms.push_back(in_milliseconds(steady_clock::now() - started));
    wait_for_next_tick();
  }

  /// The totals since the last call. The result's `time` is the time of that call.
  Totals take_totals() {
    // Flush, so that the pending work of the capture and store threads is counted too.
    if (mayfly::Store* store = mayfly::find_store(server_)) require(store->flush());
    require(server_.capture().flush());
    const Totals now{.cpu_ms = process_cpu_ms(),
                     .time = steady_clock::now(),
                     .bytes = server_.traffic().bytes_sent,
                     .thread_ms = thread_cpu_ms()};
    Totals taken = std::exchange(totals_, now);
    taken.cpu_ms = now.cpu_ms - taken.cpu_ms;
    taken.thread_ms = now.thread_ms - taken.thread_ms;
    taken.bytes = now.bytes - taken.bytes;
    return taken;
  }

  [[nodiscard]] double longest_idle_tick_ms() const { return longest_idle_tick_ms_; }

 private:
  /// A tick that overruns delays the next, and none is skipped.
  void wait_for_next_tick() {
    next_tick_ = std::max(next_tick_ + tick_period, steady_clock::now());
    server_.wait(next_tick_ - steady_clock::now());
  }

  mayfly::Server server_;
  Stage stage_;
  steady_clock::time_point next_tick_;
  Totals totals_;
  double longest_idle_tick_ms_ = 0;
};

Figures describe(const Scenario& scenario) {
  Figures figures(scenario.name);
  figures.add("entities", scenario.entities);
  figures.add("stride", scenario.stride);
  figures.add("clients", scenario.clients);
  if (scenario.radius != 0) figures.add("radius", scenario.radius);
  figures.add("ticks", scenario.ticks);
  figures.add("exact", scenario.exact);
  if (scenario.owner_only) figures.add("ownerOnly", true);
  if (scenario.threads != 1) figures.add("threads", scenario.threads);
  if (scenario.transport != "tcp") figures.add("transport", '"' + scenario.transport + '"');
  if (!scenario.unkind.empty()) figures.add("unkind", '"' + scenario.unkind + '"');
  if (!scenario.capture.empty()) figures.add("captureBytes", std::filesystem::file_size(scenario.capture));
  figures.add("node", "null");
  return figures;
}

}  // namespace

bool run_replication(const Scenario& scenario) {
  const ChildProcess process([&](const Channel& server) { run_clients(scenario, server); });
  const Channel clients = process.channel();
  auto host = std::make_unique<Host>(scenario);
  const double cpu_before_join = process_cpu_ms();
  host->invite(clients);
  const auto joined = host->idle_until<FirstJoined>(clients);
  const double join_cpu_ms = process_cpu_ms() - cpu_before_join;
  clients.send(Welcoming{});
  host->idle_until<AllJoined>(clients);
  const double longest_join_tick_ms = host->longest_idle_tick_ms();
  clients.send(Starting{host->server().server_tick() + 1});

  for (int tick = 0; tick < warm_up_ticks; ++tick) host->run_tick(tick);
  host->take_totals();
  for (int tick = warm_up_ticks; tick < scenario.all_ticks(); ++tick) host->run_tick(tick);
  const Totals totals = host->take_totals();
  const std::chrono::duration<double> seconds = steady_clock::now() - totals.time;
  const double memory = resident_mib();
  host->idle_until<Finished>(clients);
  for (const Written written : totals.writes) clients.send(written);
  const auto seen = host->idle_until<ClientFigures>(clients);

  const double ticks = scenario.ticks;
  const auto bytes = static_cast<double>(totals.bytes);
  const auto updates = static_cast<double>(seen.updates);
  Figures figures = describe(scenario);
  figures.add("serverCpuMsPerTick", totals.cpu_ms / ticks, 3);
  figures.add("tickThreadMsPerTick", totals.thread_ms / ticks, 3);
  // While the helper threads send, the tick's thread sends about as much as each of them.
  if (scenario.threads > 1 && scenario.store.empty() && scenario.capture.empty()) {
    const double each_sending = (totals.cpu_ms - totals.thread_ms) / (scenario.threads - 1);
    figures.add("serialMsPerTick", (totals.thread_ms - each_sending) / ticks, 3);
  }
  figures.add("serverCpuNsPerUpdate", totals.cpu_ms * 1e6 / updates, 1);
  figures.add("simulationMsPerTick", totals.simulation_ms / ticks, 3);
  figures.add("assignMsPerTick", totals.assign_ms / ticks, 3);
  figures.add("interestMsPerTick", scenario.radius != 0 ? "null" : "0");
  figures.add("patchMsPerTick", totals.patch_ms / ticks, 3);
  figures.add("achievedHz", ticks / seconds.count(), 2);
  figures.add("lateTicks",
              std::ranges::count_if(totals.tick_ms, [](double ms) { return ms > in_milliseconds(tick_period); }));
  figures.add("tickMsP50", percentile(totals.tick_ms, 0.5), 2);
  figures.add("tickMsP99", percentile(totals.tick_ms, 0.99), 2);
  figures.add("latencyMsP50", seen.median_latency_ms, 2);
  figures.add("latencyMsP99", seen.p99_latency_ms, 2);
  figures.add("wireBytesPerClientPerTick", bytes / ticks / scenario.clients, 1);
  figures.add("payloadBytesPerClientPerTick", seen.bytes_per_client_per_tick, 1);
  figures.add("updatesPerClientPerTick", updates / ticks / scenario.clients, 2);
  figures.add("bytesPerEntityUpdate", bytes / updates, 2);
  figures.add("decodeNsPerEntityUpdate", seen.nanoseconds_per_update, 0);
  figures.add("medianClientNsPerEntityUpdate", seen.median_nanoseconds_per_update, 0);
  figures.add("serverRssMiB", memory, 1);
  figures.add("joinMs", joined.milliseconds, 1);
  figures.add("joinBytes", joined.bytes);
  figures.add("joinServerCpuMs", join_cpu_ms, 1);
  figures.add("joinClientCpuMs", joined.cpu_ms, 1);
  figures.add("longestJoinTickMs", longest_join_tick_ms, 1);
  figures.add("worldChecksum", host->stage().checksum(), 3);
  if (scenario.store.empty()) return figures.print(seen.verified);

  const std::uint64_t checksum = host->server().world().checksum();
  host.reset();
  const bool is_verified = seen.verified && is_stored(scenario, checksum);
  remove_store(scenario.store);
  return figures.print(is_verified);
}

}  // namespace bench
