#include <mayfly/server.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <filesystem>
#include <iostream>

#include "bench.mayfly.h"
#include "replication.h"

namespace bench {
namespace {

using mayfly::Position;
using std::chrono::steady_clock;

struct Totals {
  double cpu_ms = 0;
  steady_clock::time_point time;
  std::uint64_t bytes = 0;
  double simulation_ms = 0;
  double assign_ms = 0;
  double patch_ms = 0;
  int late_ticks = 0;
};

mayfly::ServerOptions server_options(const Scenario& scenario) {
  auto logger = std::make_shared<spdlog::logger>("bench", std::make_shared<spdlog::sinks::stderr_sink_st>());
  logger->set_level(spdlog::level::warn);
  return {.url = "tcp://127.0.0.1:0",
          .loop = {.frames_per_second = std::chrono::duration<double>(1) / tick_period},
          .position_precision = scenario.exact ? 0 : 0.01,
          .logger = std::move(logger),
          .capture = {.file = scenario.capture}};
}

class Host {
 public:
  explicit Host(const Scenario& scenario)
      : scenario_(scenario), workload_(scenario), server_(schema(), server_options(scenario)) {
    for (const Workload::Walker& walker : workload_.walkers()) {
      entities_.push_back(world_.spawn(Position{.x = walker.x, .z = walker.z},
                                       Unit{.health = full_health, .name = "e" + std::to_string(entities_.size())}));
    }
    require(server_.listen());
    server_.begin_frame();
    server_.end_frame();
    next_tick_ = steady_clock::now();
  }

  /// A client's payload is its number.
  void give_interest() {
    for (auto [connection, joined, details] : world_.query<mayfly::Connected, mayfly::Connection>()) {
      const mayfly::Sphere near{.radius = scenario_.radius, .relative = true};
      server_.set_interest(connection, {{.constraint = {.sphere = near}}},
                           entities_.at(std::stoul(details.join_payload)));
    }
  }

  [[nodiscard]] mayfly::Server& server() { return server_; }

  /// Ticks with nothing moving, until the client process has something to say.
  template <class Message>
  Message idle_until(const Channel& clients) {
    while (true) {
      if (const std::optional<Message> message = clients.poll<Message>()) return *message;
      const double started = thread_cpu_ms();
      server_.begin_frame();
      if (scenario_.radius != 0) give_interest();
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
    workload_.step(tick);
    totals_.simulation_ms += lap();
    for (int index = workload_.first_mover(tick); index < scenario_.entities; index += scenario_.stride) {
      auto& position = world_.write<Position>(entities_[index]);
      position.x = workload_.walkers()[index].x;
      position.z = workload_.walkers()[index].z;
    }
    totals_.assign_ms += lap();
    server_.end_frame();
    totals_.patch_ms += lap();

    if (steady_clock::now() - started > tick_period) ++totals_.late_ticks;
    wait_for_next_tick();
  }

  /// What has happened since the last call, which was at `time`.
  Totals take_totals() {
    const Totals now{process_cpu_ms(), steady_clock::now(), server_.traffic().bytes_sent};
    Totals taken = std::exchange(totals_, now);
    taken.cpu_ms = now.cpu_ms - taken.cpu_ms;
    taken.bytes = now.bytes - taken.bytes;
    return taken;
  }

  [[nodiscard]] double longest_idle_tick_ms() const { return longest_idle_tick_ms_; }

  [[nodiscard]] double checksum() const {
    double sum = 0;
    for (const mayfly::Entity entity : entities_)
      sum += world_.get<Position>(entity).x + world_.get<Position>(entity).z;
    return sum;
  }

 private:
  /// A tick that overruns delays the next, and none is skipped.
  void wait_for_next_tick() {
    next_tick_ = std::max(next_tick_ + tick_period, steady_clock::now());
    server_.wait(next_tick_ - steady_clock::now());
  }

  const Scenario& scenario_;
  Workload workload_;
  mayfly::Server server_;
  mayfly::World& world_ = server_.world();
  std::vector<mayfly::Entity> entities_;
  steady_clock::time_point next_tick_;
  Totals totals_;
  double longest_idle_tick_ms_ = 0;
};

}  // namespace

bool run_server(const Scenario& scenario) {
  const ChildProcess process([&](const Channel& server) { run_clients(scenario, server); });
  const Channel clients = process.channel();
  Host host(scenario);

  Listening listening{};
  host.server().url().copy(listening.url.data(), listening.url.size() - 1);
  clients.send(listening);
  const auto joined = host.idle_until<Joined>(clients);
  clients.send(Starting{host.server().server_tick() + 1});

  for (int tick = 0; tick < warm_up_ticks; ++tick) host.run_tick(tick);
  require(host.server().capture().flush());
  host.take_totals();
  for (int tick = 0; tick < scenario.ticks; ++tick) host.run_tick(warm_up_ticks + tick);
  // What the capture's thread has yet to do counts too.
  require(host.server().capture().flush());
  const Totals totals = host.take_totals();
  const std::chrono::duration<double> seconds = steady_clock::now() - totals.time;
  const double memory = resident_mib();
  const auto seen = host.idle_until<ClientFigures>(clients);

  const double ticks = scenario.ticks;
  const auto bytes = static_cast<double>(totals.bytes);
  const auto updates = static_cast<double>(seen.updates);
  std::string line;
  const auto add = [&line](std::string_view key, const auto& value) {
    line += fmt::format("{}\"{}\":{}", line.empty() ? '{' : ',', key, value);
  };
  const auto add_figure = [&add](std::string_view key, double value, int digits) {
    add(key, fmt::format("{:.{}f}", value, digits));
  };
  add("scenario", '"' + scenario.name + '"');
  add("entities", scenario.entities);
  add("stride", scenario.stride);
  add("clients", scenario.clients);
  if (scenario.radius != 0) add("radius", scenario.radius);
  add("ticks", scenario.ticks);
  add("exact", scenario.exact);
  if (!scenario.capture.empty()) add("captureBytes", std::filesystem::file_size(scenario.capture));
  add("node", "null");
  add_figure("serverCpuMsPerTick", totals.cpu_ms / ticks, 3);
  add_figure("simulationMsPerTick", totals.simulation_ms / ticks, 3);
  add_figure("assignMsPerTick", totals.assign_ms / ticks, 3);
  add("interestMsPerTick", scenario.radius != 0 ? "null" : "0");
  add_figure("patchMsPerTick", totals.patch_ms / ticks, 3);
  add_figure("achievedHz", ticks / seconds.count(), 2);
  add("lateTicks", totals.late_ticks);
  add_figure("wireBytesPerClientPerTick", bytes / ticks / scenario.clients, 1);
  add_figure("payloadBytesPerClientPerTick", seen.bytes_per_client_per_tick, 1);
  add_figure("updatesPerClientPerTick", updates / ticks / scenario.clients, 2);
  add_figure("bytesPerEntityUpdate", bytes / updates, 2);
  add_figure("decodeNsPerEntityUpdate", seen.nanoseconds_per_update, 0);
  add_figure("serverRssMiB", memory, 1);
  add_figure("joinMs", joined.milliseconds, 1);
  add("joinBytes", joined.bytes);
  add_figure("longestJoinTickMs", host.longest_idle_tick_ms(), 1);
  add_figure("worldChecksum", host.checksum(), 3);
  add("verified", seen.verified);
  std::cout << line << "}\n";
  return seen.verified;
}

}  // namespace bench
