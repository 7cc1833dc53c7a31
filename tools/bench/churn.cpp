#include <bench.mayfly.h>
#include <mayfly/client.h>
#include <mayfly/server.h>

#include <random>
#include <utility>
#include <vector>

#include "allocations.h"
#include "figures.h"
#include "process.h"
#include "runs.h"

namespace bench {
namespace {

// As in peers/entt/entt_churn.cpp.
constexpr std::size_t churned_entities = 100'000;
constexpr std::size_t draws_per_frame = 10'000;
constexpr int warm_up_frames = 20;
constexpr int measured_frames = 300;

struct Sent {
  std::uint64_t last_tick;
};

struct Reading {
  std::size_t updates = 0;
  /// A checksum: the sum of each update's x and its entity's final x.
  double sum = 0;

  bool operator==(const Reading&) const = default;
};

struct FrameFigures {
  Reading reading;
  double cpu_ms = 0;
  std::size_t allocations = 0;
};

FrameFigures read_churn(mayfly::Client& client, std::uint64_t last_tick) {
  FrameFigures figures;
  // One frame, unless the kernel was slow to deliver.
  while (client.server_tick() < last_tick) {
    client.wait({});
    const std::size_t allocations_before = allocation_count();
    const double started = thread_cpu_ms();
    client.begin_frame();
    Reading reading = figures.reading;
    for (auto [entity, updates, spot] : client.world().query<mayfly::ReceivedUpdates<Spot>, Spot>()) {
      for (const auto& update : updates) reading.sum += *update.x + spot.x;
      reading.updates += updates.size();
    }
    client.end_frame();
    figures = {reading, figures.cpu_ms + thread_cpu_ms() - started,
               figures.allocations + allocation_count() - allocations_before};
  }
  return figures;
}

void run_churn_client(const Channel& server) {
  mayfly::Client client(schema(), {.url = server.receive<Listening>().url.data()});
  require(client.connect());
  while (!client.synchronized()) {
    client.wait(std::chrono::milliseconds{1});
    client.begin_frame();
    client.end_frame();
  }
  server.send(FrameFigures{});
  // The client never sleeps, so that it keeps its core and its cache, as the EnTT harness does.
  while (true) {
    if (const std::optional<Sent> sent = server.poll<Sent>()) server.send(read_churn(client, sent->last_tick));
  }
}

/// Generates a frame's random updates as the EnTT harness does, and sends them.
class Churner {
 public:
  explicit Churner(mayfly::Server& server) : server_(server), xs_(churned_entities) {
    while (entities_.size() < churned_entities) entities_.push_back(server.world().spawn(Spot{0, 1, 2}));
  }

  /// Returns what the client should read. A tick holds one update per entity, so repeated updates take extra ticks.
  Reading send_frame() {
    std::vector<std::vector<std::pair<std::size_t, float>>> ticks;
    std::vector<std::size_t> counts(churned_entities);
    for (std::size_t draw = 0; draw < draws_per_frame; ++draw) {
      const std::size_t index = random_() % churned_entities;
      const auto x = static_cast<float>(random_() % 100);
      // An unchanged value would not be sent.
      if (std::exchange(xs_[index], x) == x) continue;
      if (counts[index] == ticks.size()) ticks.emplace_back();
      ticks[counts[index]++].emplace_back(index, x);
    }
    Reading expected;
    for (const auto& writes : ticks) {
      server_.begin_frame();
      for (const auto& [index, x] : writes) {
        server_.world().write<Spot>(entities_[index]).x = x;
        expected = {expected.updates + 1, expected.sum + x + xs_[index]};
      }
      server_.end_frame();
    }
    return expected;
  }

 private:
  mayfly::Server& server_;
  std::vector<mayfly::Entity> entities_;
  std::vector<float> xs_;
  std::mt19937 random_{1};
};

}  // namespace

bool run_churn() {
  const ChildProcess process(run_churn_client);
  const Channel client = process.channel();
  mayfly::Server server(schema(), quietly({.url = "tcp://127.0.0.1:0"}));
  Churner churner(server);
  require(server.listen());
  client.send(Listening::at(server.url()));
  while (!client.poll<FrameFigures>()) {
    server.begin_frame();
    server.end_frame();
    server.wait(tick_period);
  }

  std::vector<double> nanoseconds;
  double allocations = 0;
  double updates = 0;
  bool verified = true;
  for (int frame = -warm_up_frames; frame < measured_frames; ++frame) {
    const Reading expected = churner.send_frame();
    client.send(Sent{server.server_tick()});
    const auto seen = client.receive<FrameFigures>();
    verified = verified && seen.reading == expected;
    if (frame < 0) continue;
    nanoseconds.push_back(seen.cpu_ms * 1e6 / static_cast<double>(expected.updates));
    allocations += static_cast<double>(seen.allocations);
    updates += static_cast<double>(expected.updates);
  }

  Figures figures("churn");
  figures.add("entities", churned_entities);
  figures.add("frames", measured_frames);
  figures.add("updatesPerFrame", updates / measured_frames, 0);
  figures.add("nsPerUpdate", percentile(nanoseconds, 0.5), 1);
  figures.add("allocsPerFrame", allocations / measured_frames, 3);
  return figures.print(verified);
}

}  // namespace bench
