#include "bench_client.h"

#include <algorithm>
#include <stdexcept>

#include "process.h"
#include "stage.h"

namespace bench {
namespace {

mayfly::ClientOptions viewers_options(const Scenario& scenario, const std::string& url, int number) {
  mayfly::ClientOptions options{.url = url, .join_payload = std::to_string(number), .trust = {scenario.certificate}};
  if (scenario.is_slow(number)) options.max_unread_bytes = std::size_t{64} * 1024;
  return options;
}

}  // namespace

BenchClient::BenchClient(const Scenario& scenario, const std::string& url, int number)
    : scenario_(scenario), number_(number), client_(schema(), viewers_options(scenario, url, number)) {
  if (!scenario.reads_updates(number)) client_.world().poll_only<mayfly::Position>();
  require(client_.connect());
}

void BenchClient::finish_joining() {
  while (!client_.synchronized()) {
    client_.wait(std::chrono::milliseconds{1});
    run_frame();
  }
}

void BenchClient::run_frame() {
  // Read the socket before timing, since the Colyseus figure excludes that too.
  client_.wait({});
  const bool is_measured = ticks_seen() >= warm_up_ticks;
  const double started = thread_cpu_ms();
  client_.begin_frame();
  for (auto [connection, end] : client_.world().query<mayfly::Disconnected>()) throw std::runtime_error(end.message);
  const std::uint64_t count =
      scenario_.reads_updates(number_) ? read_updates(client_.world(), first_tick_ + warm_up_ticks) : 0;
  if (scenario_.is_written_by_client(number_)) move_own_entity();
  client_.end_frame();
  updates += count;
  if (is_measured) {
    cpu_ms += thread_cpu_ms() - started;
    timed_updates += count;
  } else {
    unmeasured_bytes_ = client_.traffic().bytes_received;
    unmeasured_tick_ = client_.server_tick();
  }
}

int BenchClient::ticks_seen() const {
  return static_cast<int>(
      std::clamp<std::uint64_t>(client_.server_tick() + 1, first_tick_, first_tick_ + scenario_.all_ticks()) -
      first_tick_);
}

double BenchClient::bytes_per_tick() const {
  return static_cast<double>(client_.traffic().bytes_received - unmeasured_bytes_) /
         static_cast<double>(std::max<std::uint64_t>(1, client_.server_tick() - unmeasured_tick_));
}

void BenchClient::move_own_entity() {
  for (; ticks_walked_ < ticks_seen(); ++ticks_walked_) {
    if (walk_.moves(number_, ticks_walked_)) walk_.step(walker_, number_, ticks_walked_);
  }
  // A query for Write<Position> would iterate over every entity that the client sees.
  mayfly::World& world = client_.world();
  const mayfly::Entity own = world.entity_with({static_cast<std::uint64_t>(number_) + 1});
  if (world.has_authority<mayfly::Position>(own)) world.write<mayfly::Position>(own) = {.x = walker_.x, .z = walker_.z};
}

}  // namespace bench
