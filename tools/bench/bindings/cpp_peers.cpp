// Usage: bindings-cpp URL, for a client; or bindings-cpp ENTITIES TICKS CLIENTS, for the server, which prints its URL.
// client.c and Client.cs do what this client does.
#include <mayfly/client.h>

#include <cmath>
#include <cstdio>
#include <thread>

#include "../process.h"
#include "bench.mayfly.h"

namespace {

using namespace std::chrono_literals;
using mayfly::Position;

constexpr std::chrono::milliseconds tick_period = 20ms;
/// A client's frames are shorter, so that each has at most one tick.
constexpr std::chrono::milliseconds frame_period = 5ms;
constexpr int warm_up_frames = 50;

int serve(int entities, int ticks, std::size_t clients) {
  mayfly::Server server(bench::schema(), bench::quietly({.url = "tcp://127.0.0.1:0"}));
  mayfly::World& world = server.world();
  for (int index = 0; index < entities; ++index) world.spawn(Position{}, bench::Unit{100, "unit"});
  bench::require(server.listen());
  std::printf("%s\n", server.url().c_str());
  std::fflush(stdout);
  // Every client gets the whole world before the first move, and the last move before the end.
  constexpr int rest = 50;
  for (int tick = -rest; tick < ticks + rest; server.wait(tick_period)) {
    server.begin_frame();
    for (auto [entity, position] : world.query<mayfly::Write<Position>>()) {
      if (tick < 0 || tick >= ticks) break;
      position.x += 0.25 + 0.2 * std::cos(entity.index + tick * 0.02);
      position.z += 0.25 + 0.2 * std::sin(entity.index + tick * 0.02);
    }
    if (world.query<mayfly::Connection>().count() == clients) ++tick;
    server.end_frame();
  }
  return 0;
}

int watch(const char* url) {
  mayfly::Client client(bench::schema(), {.url = url});
  bench::require(client.connect());
  double sum = 0;
  double cpu_ms = 0;
  std::size_t timed_updates = 0;
  int busy_frames = 0;
  for (bool is_over = false; !is_over; std::this_thread::sleep_for(frame_period)) {
    const double started = bench::thread_cpu_ms();
    client.begin_frame();
    std::size_t count = 0;
    for (auto [entity, updates] : client.world().query<mayfly::ReceivedUpdates<Position>>()) {
      for (const auto& update : updates) sum += *update.x + *update.z;
      count += updates.size();
    }
    is_over = client.world().has<mayfly::Disconnected>(client.world().connection());
    client.end_frame();
    if (count == 0 || ++busy_frames <= warm_up_frames) continue;
    cpu_ms += bench::thread_cpu_ms() - started;
    timed_updates += count;
  }
  std::printf("%.2f %.0f\n", cpu_ms * 1e6 / static_cast<double>(timed_updates), sum);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2) return watch(argv[1]);
  return argc == 4 ? serve(std::stoi(argv[1]), std::stoi(argv[2]), std::stoul(argv[3])) : 2;
}
