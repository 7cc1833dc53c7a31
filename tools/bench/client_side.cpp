#include <mayfly/client.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <iostream>
#include <thread>

#include "bench.mayfly.h"
#include "replication.h"

namespace bench {
namespace {

using namespace std::chrono_literals;
using mayfly::Position;
using std::chrono::steady_clock;

/// As in the peers' harnesses. The others decode and are verified too, but are not timed.
constexpr std::size_t timed_client_count = 2;

class Viewer {
 public:
  Viewer(const std::string& url, std::size_t number)
      : client_(schema(), {.url = url, .join_payload = std::to_string(number)}) {
    require(client_.connect());
  }

  [[nodiscard]] mayfly::Client& client() { return client_; }

  /// Counts the updates from `first_measured_tick` on.
  void run_frame(std::uint64_t first_measured_tick) {
    // The peers' figure leaves out reading the socket.
    client_.wait(0ms);
    const bool is_measured = client_.server_tick() + 1 >= first_measured_tick;
    const std::uint64_t updates_before = updates;
    const double started = thread_cpu_ms();

    client_.begin_frame();
    mayfly::World& world = client_.world();
    for (auto [connection, end] : world.query<mayfly::Disconnected>()) throw std::runtime_error(end.message);
    for (auto [entity, list] : world.query<mayfly::ReceivedUpdates<Position>>()) {
      for (const auto& update : list)
        updates += update.server_tick >= first_measured_tick && (update.x || update.z) ? 1 : 0;
    }
    client_.end_frame();

    if (is_measured) {
      cpu_ms += thread_cpu_ms() - started;
      timed_updates += updates - updates_before;
    } else {
      unmeasured_bytes = client_.traffic().bytes_received;
      unmeasured_tick = client_.server_tick();
    }
  }

  std::uint64_t updates = 0;
  std::uint64_t timed_updates = 0;
  double cpu_ms = 0;
  std::uint64_t unmeasured_bytes = 0;
  std::uint64_t unmeasured_tick = 0;

 private:
  mayfly::Client client_;
};

template <class Message>
Message await(const Channel& server) {
  while (true) {
    if (const std::optional<Message> message = server.poll<Message>()) return *message;
    std::this_thread::sleep_for(1ms);
  }
}

void finish_joining(Viewer& viewer) {
  while (!viewer.client().synchronized()) {
    viewer.client().wait(1ms);
    viewer.run_frame(~std::uint64_t{0});
  }
}

/// The workload as this process has run it on its own, at the precision of the wire.
class Truth {
 public:
  explicit Truth(const Scenario& scenario) : scenario_(scenario), workload_(scenario), positions_(scenario.entities) {
    for (int tick = 0; tick < warm_up_ticks + scenario.ticks; ++tick) {
      workload_.step(tick);
      if (tick < warm_up_ticks || scenario.radius == 0) continue;
      round_positions();
      for (int client = 0; client < scenario.clients; ++client) {
        for (int entity = 0; entity < scenario.entities; ++entity) updates_ += sees(client, entity) ? 1 : 0;
      }
    }
    round_positions();
    if (scenario.radius == 0)
      updates_ = std::uint64_t{1} * scenario.entities / scenario.stride * scenario.ticks * scenario.clients;
  }

  /// As the peers' harnesses count them: each moved entity that a client sees, even one that has just come into view.
  [[nodiscard]] std::uint64_t updates() const { return updates_; }

  [[nodiscard]] bool is_held_by(const mayfly::World& world, std::size_t client) const {
    std::vector<bool> found(positions_.size());
    for (auto [entity, position, unit] : world.query<Position, Unit>()) {
      const std::size_t index = std::stoul(unit.name.substr(1));
      if (position != positions_.at(index) || found[index] || unit != Unit{full_health, "e" + std::to_string(index)})
        return false;
      found[index] = true;
    }
    for (std::size_t entity = 0; entity < found.size(); ++entity) {
      if (found[entity] != sees(client, entity)) return false;
    }
    return true;
  }

 private:
  void round_positions() {
    const auto rounded = [this](double value) { return scenario_.exact ? value : std::round(value / 0.01) / 100; };
    std::ranges::transform(workload_.walkers(), positions_.begin(), [&](const Workload::Walker& walker) {
      return Position{.x = rounded(walker.x), .z = rounded(walker.z)};
    });
  }

  [[nodiscard]] bool sees(std::size_t client, std::size_t entity) const {
    const double x = positions_[entity].x - positions_[client].x;
    const double z = positions_[entity].z - positions_[client].z;
    return scenario_.radius == 0 || x * x + z * z <= scenario_.radius * scenario_.radius;
  }

  const Scenario& scenario_;
  Workload workload_;
  std::vector<Position> positions_;
  std::uint64_t updates_ = 0;
};

ClientFigures judge(const Scenario& scenario, std::deque<Viewer>& viewers) {
  const Truth truth(scenario);
  ClientFigures figures{0, 0, truth.updates(), true};
  std::uint64_t updates_seen = 0;
  double cpu_ms = 0;
  double timed_updates = 0;
  for (std::size_t index = 0; index < viewers.size(); ++index) {
    Viewer& viewer = viewers[index];
    mayfly::Client& client = viewer.client();
    if (!truth.is_held_by(client.world(), index)) {
      std::cerr << "client " << index << " does not hold the server's state\n";
      figures.verified = false;
    }
    updates_seen += viewer.updates;
    figures.bytes_per_client_per_tick +=
        static_cast<double>(client.traffic().bytes_received - viewer.unmeasured_bytes) /
        static_cast<double>(std::max<std::uint64_t>(1, client.server_tick() - viewer.unmeasured_tick)) /
        scenario.clients;
    if (index >= timed_client_count) continue;
    cpu_ms += viewer.cpu_ms;
    timed_updates += static_cast<double>(viewer.timed_updates);
  }
  // An entity that comes into view brings no update, nor do its later ticks in the same frame.
  if (scenario.radius == 0 ? updates_seen != figures.updates
                           : updates_seen > figures.updates || updates_seen < figures.updates * 97 / 100) {
    std::cerr << "the clients saw " << updates_seen << " updates, and not " << figures.updates << '\n';
    figures.verified = false;
  }
  figures.nanoseconds_per_update = cpu_ms * 1e6 / std::max(1.0, timed_updates);
  return figures;
}

}  // namespace

void run_clients(const Scenario& scenario, const Channel& server) {
  const std::string url = await<Listening>(server).url.data();
  std::deque<Viewer> viewers;
  const steady_clock::time_point started = steady_clock::now();
  finish_joining(viewers.emplace_back(url, 0));
  const Joined joined{std::chrono::duration<double, std::milli>(steady_clock::now() - started).count(),
                      viewers[0].client().traffic().bytes_received};
  while (std::ssize(viewers) < scenario.clients) viewers.emplace_back(url, viewers.size());
  for (Viewer& viewer : viewers) finish_joining(viewer);
  server.send(joined);

  const std::uint64_t first_measured_tick = await<Starting>(server).first_tick + warm_up_ticks;
  const auto is_behind = [&](Viewer& viewer) {
    return viewer.client().server_tick() + 1 < first_measured_tick + scenario.ticks;
  };
  // Half a tick after the server, so that a frame holds one tick.
  steady_clock::time_point next_frame = steady_clock::now() + tick_period / 2;
  for (; std::ranges::any_of(viewers, is_behind); next_frame += tick_period) {
    std::this_thread::sleep_until(next_frame);
    for (Viewer& viewer : viewers) viewer.run_frame(first_measured_tick);
  }
  // Until the server has read its clock for the last time.
  std::this_thread::sleep_for(tick_period);
  server.send(judge(scenario, viewers));
}

}  // namespace bench
