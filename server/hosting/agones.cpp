#include "agones.h"

#include <httplib.h>
#include <spdlog/logger.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/parse_number.h"

namespace mayfly::detail {
namespace {

using std::chrono::steady_clock;

/// By default, Agones expects a health ping every five seconds.
constexpr std::chrono::seconds health_period{1};
/// Agones may scale a Ready server away, so its first player must be noticed soon.
constexpr std::chrono::milliseconds check_period{100};
constexpr std::chrono::seconds longest_shutdown{5};
constexpr std::chrono::seconds longest_wait_for_address{60};

/// The API writes a 64-bit number as text, and may leave a 0 out.
std::uint64_t count_in(const nlohmann::json& object, const char* name) {
  const nlohmann::json value = object.value(name, nlohmann::json(0));
  return parse_number<std::uint64_t>(value.is_string() ? value.get<std::string>() : value.dump()).value_or(0);
}

}  // namespace

Agones::Agones(const Options& options, ServerHealth& health, spdlog::logger& logger)
    : options_(options),
      health_(health),
      logger_(logger),
      thread_([this](const std::stop_token& stop) { report(stop); }) {}

Result<std::string> Agones::find_public_url(std::span<const Url> urls) {
  for (const TimePoint deadline = steady_clock::now() + longest_wait_for_address; steady_clock::now() < deadline;) {
    if (const std::optional<GameServer> server = read_game_server();
        server && !server->address.empty() && !server->ports.empty()) {
      std::string list;
      for (std::size_t index = 0; index < urls.size(); ++index) {
        const Url url{urls[index].scheme, server->address, server->ports[std::min(index, server->ports.size() - 1)]};
        list += (list.empty() ? "" : ",") + url.to_string();
      }
      return list;
    }
    std::this_thread::sleep_for(check_period);
  }
  return Error{ErrorCode::Unavailable, "Agones has not told this server its address and port: give --public-url"};
}

void Agones::shut_down() {
  thread_ = {};
  const auto deadline = steady_clock::now() + longest_shutdown;
  while (!post("/shutdown")) {
    if (steady_clock::now() >= deadline) {
      logger_.error("Agones was not told of the shutdown");
      return;
    }
    std::this_thread::sleep_for(check_period);
  }
}

void Agones::report(const std::stop_token& stop) {
  // Ready is not repeated, since that would return an Allocated server to the Ready state.
  bool is_ready = false;
  auto reported_tick = health_.last_tick();
  ServerHealth::Occupancy reported;
  TimePoint next_report{};
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleep;
  while (!sleep.wait_for(lock, stop, check_period, [&] { return stop.stop_requested(); })) {
    if (!is_ready && health_.phase() == ServerHealth::Phase::Serving && post("/ready")) {
      is_ready = true;
      logger_.info("Agones has been told that the server is ready");
    }
    const ServerHealth::Occupancy occupancy = health_.occupancy();
    if (steady_clock::now() < next_report && occupancy.is_empty() == reported.is_empty()) continue;
    reported = occupancy;
    next_report = steady_clock::now() + health_period;
    const bool has_advanced = std::exchange(reported_tick, health_.last_tick()) != health_.last_tick();
    if (has_advanced && health_.is_running()) post("/health");
    if (const std::optional<GameServer> server = is_ready ? read_game_server() : std::nullopt) {
      follow_state(*server, occupancy);
      report_counters(*server, occupancy);
    }
  }
}

void Agones::follow_state(const GameServer& server, const ServerHealth::Occupancy& occupancy) {
  const bool may_be_scaled_away = server.state == "Ready" || server.state == "Reserved";
  if (may_be_scaled_away && !occupancy.is_empty() && post("/allocate"))
    logger_.info("Agones has been told that the server is in use");

  const bool stops = options_.when_idle == WhenIdle::Stop;
  if (server.state != "Allocated" || !occupancy.is_empty() || (stops && health_.has_been_used()))
    return idle_since_.reset();
  idle_since_ = idle_since_.value_or(steady_clock::now());
  if (options_.idle_limit == Duration::zero() || steady_clock::now() - *idle_since_ < options_.idle_limit) return;
  if (!stops && (health_.phase() != ServerHealth::Phase::Serving || !post("/ready"))) return;
  idle_since_.reset();
  logger_.info("the server has been allocated and unused for {} s, so it {}", Seconds(options_.idle_limit).count(),
               stops ? "shuts down" : "is ready again");
  if (stops) health_.request_stop();
}

// Agones refuses a counter that the GameServer's specification lacks, and a count above the capacity.
void Agones::report_counters(const GameServer& server, const ServerHealth::Occupancy& occupancy) {
  for (const auto& [name, count] : {std::pair{"players", occupancy.players}, {"rooms", occupancy.rooms}}) {
    const auto counter = server.counters.find(name);
    if (counter == server.counters.end()) continue;
    if (const std::uint64_t wanted = std::min<std::uint64_t>(count, counter->second.capacity);
        wanted != counter->second.count)
      call("PATCH", std::string("/v1beta1/counters/") + name, fmt::format(R"({{"count": "{}"}})", wanted));
  }
}

auto Agones::read_game_server() -> std::optional<GameServer> {
  const std::optional<std::string> body = call("GET", "/gameserver", "");
  if (!body) return std::nullopt;
  try {
    nlohmann::json status = nlohmann::json::parse(*body).at("status");
    GameServer server{status.value("state", ""), status.value("address", ""), {}, {}};
    for (const nlohmann::json& port : status["ports"])
      server.ports.push_back(static_cast<std::uint16_t>(count_in(port, "port")));
    for (const auto& [name, counter] : status["counters"].items())
      server.counters[name] = {count_in(counter, "count"), count_in(counter, "capacity")};
    return server;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

std::optional<std::string> Agones::call(const std::string& method, const std::string& path, const std::string& body) {
  httplib::Client sidecar("localhost", options_.port);
  sidecar.set_connection_timeout(1);
  sidecar.set_read_timeout(2);
  sidecar.set_write_timeout(1);
  const httplib::Result result = method == "GET"    ? sidecar.Get(path)
                                 : method == "POST" ? sidecar.Post(path, body, "application/json")
                                                    : sidecar.Patch(path, body, "application/json");
  const bool is_taken = result && result->status == 200;
  if (is_reachable_.exchange(is_taken) && !is_taken) {
    logger_.warn("the Agones sidecar on port {} {} {}; trying again", options_.port,
                 result ? "answered " + std::to_string(result->status) + " to" : "could not be reached for", path);
  }
  return is_taken ? std::optional(result->body) : std::nullopt;
}

}  // namespace mayfly::detail
