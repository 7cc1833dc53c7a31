#include <fmt/format.h>
#include <mayfly/client.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <sstream>

#include "bot.h"
#include "certificate_file.h"
#include "figures.h"
#include "game_server.h"
#include "lossy_link.h"
#include "process.h"
#include "runs.h"

namespace bench {
namespace {

using std::chrono::steady_clock;

constexpr int age_rate = 60;
constexpr int bots_per_transport = 4;
constexpr std::chrono::seconds settling_time{3};
constexpr const char* servers_address = "10.77.0.1";

/// When the server ran each tick. The server and the clients are in one process, so they share a clock.
using TickTimes = std::vector<std::atomic<steady_clock::time_point>>;

/// Plays as a bot, and returns the age of each NPC's position in each frame. NPCs never stop moving.
std::vector<double> sample_ages(mayfly::ClientOptions options, const TickTimes& times, std::chrono::seconds length) {
  const auto seed = static_cast<std::uint32_t>(std::hash<std::string>{}(options.join_payload));
  mayfly::Client client{arena::schema(), std::move(options)};
  const mayfly::CollisionSystem& walls = arena::add_walls(client.scene());
  arena::add_player_systems(client, arena::Bot(walls, seed), {walls, {}});
  std::map<mayfly::Entity, std::uint64_t> ticks;
  std::vector<double> ages;
  const mayfly::Subscription sampling = client.scene().on<mayfly::UpdateFrame>([&](const mayfly::Frame& frame) {
    for (auto [npc, updates] :
         client.world().query<mayfly::ReceivedUpdates<mayfly::Position>, mayfly::With<arena::Npc>>())
      ticks[npc] = updates.back().server_tick;
    if (frame.time >= settling_time + length) client.stop();
    if (frame.time < settling_time || frame.time >= settling_time + length) return;
    for (const auto& [npc, tick] : ticks) ages.push_back(in_milliseconds(steady_clock::now() - times.at(tick).load()));
  });
  require(client.run());
  return ages;
}

}  // namespace

bool run_age(std::chrono::seconds length) {
  const CertificateFile certificate(servers_address);
  const int servers_device = move_to_own_network(servers_address);
  mayfly::ServerOptions hosting{.authenticate = arena::check_name, .allow_insecure = true, .handle_signals = false};
  hosting.url = fmt::format("tcp://{0}:7777,quic://{0}:7777", servers_address);
  hosting.loop.frames_per_second = age_rate;
  hosting.tls = {certificate.path(), {certificate.path()}};
  mayfly::Server server{arena::schema(), quietly(hosting)};
  std::ostringstream commentary;
  arena::host_arena(server, {}, commentary);
  TickTimes times(age_rate * (length + std::chrono::minutes{2}).count());
  const mayfly::Subscription timing = server.scene().on<mayfly::UpdateFrame>(
      [&](const mayfly::Frame& /*frame*/) { times.at(server.server_tick()) = steady_clock::now(); });
  require(server.listen());

  const LossyLink line(servers_device, move_to_own_network("10.77.0.2"), {std::chrono::milliseconds{50}, 0.05});
  const std::jthread serving([&server](const std::stop_token& stop) {
    const std::stop_callback stopping(stop, [&server] { server.stop(); });
    require(server.run());
  });
  std::multimap<std::string, std::future<std::vector<double>>> bots;
  for (int bot = 0; bot < 2 * bots_per_transport; ++bot) {
    const std::string scheme = bot % 2 == 0 ? "tcp" : "quic";
    mayfly::ClientOptions options{.allow_insecure = true, .handle_signals = false};
    options.url = fmt::format("{}://{}:7777", scheme, servers_address);
    options.join_payload = fmt::format("{}-{}", scheme, bot);
    options.loop.frames_per_second = age_rate;
    options.trust.authority_file = certificate.path();
    bots.emplace(scheme, std::async(std::launch::async, sample_ages, options, std::cref(times), length));
  }

  std::map<std::string, std::vector<double>> ages;
  for (auto& [scheme, bot] : bots) std::ranges::copy(bot.get(), std::back_inserter(ages[scheme]));
  Figures figures("age");
  if (std::ranges::any_of(ages, [](const auto& entry) { return entry.second.empty(); })) return figures.print(false);
  for (const auto& [scheme, samples] : ages) {
    figures.add(scheme + "Samples", samples.size());
    figures.add(scheme + "AgeMsP50", percentile(samples, 0.5), 1);
    figures.add(scheme + "AgeMsP99", percentile(samples, 0.99), 1);
  }
  figures.add("p99Ratio", percentile(ages["quic"], 0.99) / percentile(ages["tcp"], 0.99), 2);
  return figures.print(true);
}

}  // namespace bench
