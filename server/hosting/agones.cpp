#include "agones.h"

#include <httplib.h>
#include <spdlog/logger.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace mayfly::detail {
namespace {

/// By default, Agones expects a health ping every five seconds.
constexpr std::chrono::seconds health_period{1};
constexpr std::chrono::milliseconds retry_period{200};
constexpr std::chrono::seconds longest_shutdown{5};

}  // namespace

Agones::Agones(std::uint16_t port, const ServerHealth& health, spdlog::logger& logger)
    : port_(port), health_(health), logger_(logger), thread_([this](const std::stop_token& stop) { report(stop); }) {}

void Agones::shut_down() {
  thread_ = {};
  const auto deadline = std::chrono::steady_clock::now() + longest_shutdown;
  while (!post("/shutdown")) {
    if (std::chrono::steady_clock::now() >= deadline) {
      logger_.error("Agones was not told of the shutdown");
      return;
    }
    std::this_thread::sleep_for(retry_period);
  }
}

void Agones::report(const std::stop_token& stop) {
  // Ready is sent only once, since a second one would return an Allocated server to the Ready state.
  bool is_ready = false;
  auto reported_tick = health_.last_tick();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleep;
  while (!sleep.wait_for(lock, stop, is_ready ? health_period : retry_period, [&] { return stop.stop_requested(); })) {
    if (!is_ready && health_.phase() == ServerHealth::Phase::Serving && post("/ready")) {
      is_ready = true;
      logger_.info("Agones has been told that the server is ready");
    }
    const bool has_advanced = std::exchange(reported_tick, health_.last_tick()) != health_.last_tick();
    if (has_advanced && health_.is_running()) post("/health");
  }
}

bool Agones::post(const std::string& path) {
  httplib::Client sidecar("localhost", port_);
  sidecar.set_connection_timeout(1);
  sidecar.set_read_timeout(2);
  sidecar.set_write_timeout(1);
  const httplib::Result result = sidecar.Post(path, "{}", "application/json");
  const bool is_taken = result && result->status == 200;
  if (std::exchange(is_reachable_, is_taken) && !is_taken) {
    logger_.warn("the Agones sidecar on port {} {} {}; trying again", port_,
                 result ? "answered " + std::to_string(result->status) + " to" : "could not be reached for", path);
  }
  return is_taken;
}

}  // namespace mayfly::detail
