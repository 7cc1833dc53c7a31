#include <algorithm>
#include <deque>
#include <future>
#include <iostream>
#include <thread>

#include "bench_client.h"
#include "expected_state.h"
#include "figures.h"
#include "replication.h"

namespace bench {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

/// The same as in the Colyseus harness. The other clients also decode and are verified, but are not timed.
constexpr int timed_client_count = 2;
/// A slow client runs one frame in this many.
constexpr int slowness = 20;

/// Picks the clients that are served last. The server sends in join order or, with interest, in spatial order towards
/// the map's far corner.
std::vector<BenchClient*> pick_probes(const Scenario& scenario, std::deque<BenchClient>& viewers) {
  const Walk walk(scenario);
  const auto depth = [&](int client) { return std::min(walk.start(client).x, walk.start(client).z); };
  int deepest = scenario.clients - 1;
  for (int client = timed_client_count; client < scenario.clients && scenario.radius != 0; ++client) {
    if (!scenario.is_slow(client) && depth(client) > depth(deepest)) deepest = client;
  }
  return {&viewers.back(), &viewers[deepest]};
}

/// Runs the probes' frames every millisecond. Returns, for each tick, the time at which all the probes had seen it.
std::vector<steady_clock::time_point> probe(const std::vector<BenchClient*>& probes) {
  std::vector<steady_clock::time_point> times;
  while (!std::ranges::all_of(probes, &BenchClient::is_done)) {
    std::this_thread::sleep_for(1ms);
    for (BenchClient* viewer : probes) viewer->run_frame();
    times.resize(std::ranges::min(probes, {}, &BenchClient::ticks_seen)->ticks_seen(), steady_clock::now());
  }
  return times;
}

/// Runs half a tick after the server, so that each frame receives exactly one tick.
void run_frames(const std::vector<BenchClient*>& viewers) {
  const auto is_waiting = [](const BenchClient* viewer) { return !viewer->is_done() && !viewer->is_slow(); };
  steady_clock::time_point next_frame = steady_clock::now() + tick_period / 2;
  for (int frame = 0; std::ranges::any_of(viewers, is_waiting); ++frame, next_frame += tick_period) {
    std::this_thread::sleep_until(next_frame);
    for (BenchClient* viewer : viewers) {
      if (!viewer->is_slow() || frame % slowness == 0) viewer->run_frame();
    }
  }
}

/// Waits for slow clients to catch up, and for clients' last writes to arrive.
void settle(const ExpectedState& truth, std::deque<BenchClient>& viewers) {
  const steady_clock::time_point deadline = steady_clock::now() + 30s;
  for (int index = 0; index < std::ssize(viewers); ++index) {
    while (!truth.is_held_by(viewers[index].client().world(), index) && steady_clock::now() < deadline) {
      viewers[index].client().wait(1ms);
      viewers[index].run_frame();
    }
  }
}

bool hold_the_state(const ExpectedState& truth, std::deque<BenchClient>& viewers) {
  for (int index = 0; index < std::ssize(viewers); ++index) {
    if (truth.is_held_by(viewers[index].client().world(), index)) continue;
    std::cerr << "client " << index << " does not hold the server's state\n";
    return false;
  }
  return true;
}

ClientFigures judge(const Scenario& scenario, std::deque<BenchClient>& viewers) {
  const ExpectedState truth(scenario);
  if (!scenario.unkind.empty() || scenario.transport == "quic") settle(truth, viewers);
  ClientFigures figures{};
  double cpu_ms = 0;
  double timed_updates = 0;
  std::vector<double> nanoseconds;
  std::uint64_t seen = 0;
  std::uint64_t due = 0;
  for (int index = 0; index < scenario.clients; ++index) {
    const BenchClient& viewer = viewers[index];
    const bool is_counted = scenario.reads_updates(index);
    // A slow client's updates may have been merged.
    figures.updates += is_counted && viewer.is_slow() ? viewer.updates : truth.updates_of(index);
    seen += viewer.updates;
    due += is_counted ? truth.updates_of(index) : 0;
    figures.bytes_per_client_per_tick += viewer.bytes_per_tick() / scenario.clients;
    if (viewer.timed_updates != 0)
      nanoseconds.push_back(viewer.cpu_ms * 1e6 / static_cast<double>(viewer.timed_updates));
    if (index >= timed_client_count) continue;
    cpu_ms += viewer.cpu_ms;
    timed_updates += static_cast<double>(viewer.timed_updates);
  }
  figures.nanoseconds_per_update = cpu_ms * 1e6 / std::max(1.0, timed_updates);
  if (!nanoseconds.empty()) figures.median_nanoseconds_per_update = percentile(nanoseconds, 0.5);

  // With interest, allow a shortfall: entering view is not an update, nor are later ticks in the same frame.
  const bool saw_all =
      !scenario.unkind.empty() || (seen <= due && seen >= (scenario.radius == 0 ? due : due * 97 / 100));
  if (!saw_all) std::cerr << "the clients saw " << seen << " updates, and not " << due << '\n';
  figures.verified = saw_all && hold_the_state(truth, viewers);
  return figures;
}

}  // namespace

void run_clients(const Scenario& scenario, const Channel& server) {
  const std::string url = server.receive<Listening>().url.data();
  std::deque<BenchClient> viewers;
  const steady_clock::time_point started = steady_clock::now();
  const double cpu_before = thread_cpu_ms();
  viewers.emplace_back(scenario, url, 0).finish_joining();
  server.send(FirstJoined{in_milliseconds(steady_clock::now() - started), thread_cpu_ms() - cpu_before,
                          viewers[0].client().traffic().bytes_received});
  std::ignore = server.receive<Welcoming>();
  while (std::ssize(viewers) < scenario.clients) viewers.emplace_back(scenario, url, static_cast<int>(viewers.size()));
  for (BenchClient& viewer : viewers) viewer.finish_joining();
  server.send(AllJoined{});

  const std::uint64_t first_tick = server.receive<Starting>().first_tick;
  std::vector<BenchClient*> paced;
  for (BenchClient& viewer : viewers) paced.emplace_back(&viewer)->start(first_tick);
  const std::vector<BenchClient*> probes = pick_probes(scenario, viewers);
  for (BenchClient* viewer : probes) std::erase(paced, viewer);
  auto probing = std::async(std::launch::async, probe, probes);
  run_frames(paced);

  const std::vector<steady_clock::time_point> sightings = probing.get();
  server.send(Finished{});
  std::vector<double> latencies;
  for (int tick = warm_up_ticks; tick < scenario.all_ticks(); ++tick) {
    latencies.push_back(in_milliseconds(sightings.at(tick) - server.receive<Written>().time));
  }
  ClientFigures figures = judge(scenario, viewers);
  figures.median_latency_ms = percentile(latencies, 0.5);
  figures.p99_latency_ms = percentile(latencies, 0.99);
  server.send(figures);
}

}  // namespace bench
