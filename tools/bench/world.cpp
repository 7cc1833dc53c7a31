#include <mayfly/client.h>
#include <sys/resource.h>

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <thread>

#include "figures.h"
#include "hosting/shared_world.h"
#include "process.h"
#include "world_game.h"

namespace bench {
namespace {

constexpr int settling_ticks = 30;

enum class WorldOrder : std::uint8_t { Sample, Stand, List };

struct ServerSample {
  double cpu_ms;
  double mib;
  mayfly::detail::ZoneFigures zone;
};

/// A list of these ends with an id of 0.
struct Placed {
  std::uint64_t id;
  double x;
  double z;
};
using Places = std::map<std::uint64_t, Placed>;

/// Returns how many there were.
std::size_t receive_places(const Channel& channel, Places& places) {
  for (std::size_t count = 0;; ++count) {
    const auto place = channel.receive<Placed>();
    if (place.id == 0) return count;
    places[place.id] = place;
  }
}

void run_world_server(const SharedWorld& workload, const Channel& parent) {
  mayfly::HostingOptions options{.server = quietly({.url = "tcp://127.0.0.1:0", .handle_signals = false})};
  options.server.loop.frames_per_second = std::chrono::duration<double>(1) / workload.tick();
  options.server.authenticate = [](const mayfly::JoinRequest& request) { return mayfly::Identity{request.payload}; };
  options.store.file = workload.store;
  options.rooms.cluster.url = workload.cluster;
  options.cells.size = workload.cell_size;
  mayfly::Server server(schema(), options.server);
  const mayfly::Result<mayfly::detail::WorldMember*> member = mayfly::detail::join_shared_world(server, options);
  require(member);
  WorldGame& game = server.scene().add_system<WorldGame>(workload, server, (*member)->id());
  require(server.listen());
  parent.send(Listening::at(server.url()));

  const auto obey = server.scene().on<mayfly::UpdateFrame>([&](const mayfly::UpdateFrame& /*frame*/) {
    const std::optional<WorldOrder> order = parent.poll<WorldOrder>();
    if (order == WorldOrder::Sample) parent.send(ServerSample{process_cpu_ms(), resident_mib(), (*member)->figures()});
    if (order == WorldOrder::Stand) game.is_moving = false;
    if (order != WorldOrder::List) return;
    for (auto [entity, position] : server.world().query<mayfly::Position, mayfly::Without<mayfly::ReadOnlyCopy>>())
      parent.send(Placed{server.world().id_of(entity).value, position.x, position.z});
    parent.send(Placed{});
  });
  require(server.run());
}

std::string player_name(int number) { return "player" + std::to_string(number); }

bool has_right_view(const mayfly::World& world, const std::string& player, const Places& places) {
  std::optional<Placed> centre;
  for (auto [entity, unit] : world.query<Unit>()) {
    if (unit.name == player) centre = places.at(world.id_of(entity).value);
  }
  return centre && std::ranges::all_of(places, [&](const auto& entry) {
           const Placed& place = entry.second;
           const double distance = std::hypot(place.x - centre->x, place.z - centre->z) / WorldGame::view_radius;
           const auto* seen = world.find<mayfly::Position>(world.entity_with({place.id}));
           if (seen == nullptr) return distance > 0.999;
           return distance < 1.2 && std::hypot(seen->x - place.x, seen->z - place.z) < 0.01;
         });
}

void run_world_clients(const SharedWorld& workload, const std::vector<Listening>& servers, const Channel& parent) {
  // Real clients would take no time from the servers.
  setpriority(PRIO_PROCESS, 0, 19);
  std::deque<mayfly::Client> clients;
  const auto run_frames = [&] {
    const auto next_frame = std::chrono::steady_clock::now() + workload.tick();
    for (mayfly::Client& client : clients) {
      client.begin_frame();
      for (auto [connection, end] : client.world().query<mayfly::Disconnected>()) throw std::runtime_error(end.message);
      client.end_frame();
    }
    std::this_thread::sleep_until(next_frame);
  };
  for (int number = 0; number < workload.servers * workload.clients(); ++number) {
    mayfly::ClientOptions options;
    options.url = servers[number % servers.size()].url.data();
    options.join_payload = player_name(number);
    require(clients.emplace_back(schema(), options).connect());
    if (number % (workload.clients() / 10 + 1) == 0) run_frames();
  }
  for (int frame = 0; !std::ranges::all_of(clients, &mayfly::Client::synchronized); ++frame) {
    if (frame == 300) throw std::runtime_error("the clients have not joined: the machine may be overloaded");
    run_frames();
  }
  parent.send(true);
  while (!parent.poll<WorldOrder>()) run_frames();
  Places places;
  receive_places(parent, places);
  int number = 0;
  while (number < std::ssize(clients) && has_right_view(clients[number].world(), player_name(number), places)) ++number;
  parent.send(number == std::ssize(clients));
}

class WorldRun {
 public:
  explicit WorldRun(const SharedWorld& workload) : workload_(workload) {
    for (int count = 0; count < workload.servers; ++count) {
      servers_.emplace_back(std::bind_front(run_world_server, workload));
      urls_.push_back(servers_.back().channel().receive<Listening>());
    }
    await_even_shares();
  }

  bool run() {
    const ChildProcess clients(std::bind_front(run_world_clients, workload_, urls_));
    std::ignore = clients.channel().receive<bool>();
    std::this_thread::sleep_for(settling_ticks * workload_.tick());
    const Sample first = sample();
    std::this_thread::sleep_for(workload_.ticks * workload_.tick());
    return describe(first, sample()).print(verify(clients.channel()));
  }

 private:
  struct Sample {
    std::vector<ServerSample> servers{};
    double nats_ms;
    double postgres_ms;
    std::chrono::steady_clock::time_point time{};
  };

  void order_all(WorldOrder order) const {
    for (const ChildProcess& server : servers_) server.channel().send(order);
  }

  [[nodiscard]] Sample sample() const {
    order_all(WorldOrder::Sample);
    Sample all{{}, family_cpu_ms(workload_.nats_process), family_cpu_ms(workload_.postgres_process)};
    for (const ChildProcess& server : servers_) all.servers.push_back(server.channel().receive<ServerSample>());
    all.time = std::chrono::steady_clock::now();
    return all;
  }

  void await_even_shares() const {
    const auto has_share = [this](const ServerSample& server) {
      return std::abs(static_cast<double>(server.zone.entities) / workload_.entities - 1) < 0.3;
    };
    for (int second = 0; !std::ranges::all_of(sample().servers, has_share); ++second) {
      if (second == 60) throw std::runtime_error("the servers have not shared the world evenly");
      std::this_thread::sleep_for(std::chrono::seconds{1});
    }
    std::this_thread::sleep_for(settling_ticks * workload_.tick());
  }

  [[nodiscard]] Figures describe(const Sample& first, const Sample& last) const {
    const double ticks = in_milliseconds(last.time - first.time) / in_milliseconds(workload_.tick());
    std::vector<double> cpu_ms;
    std::vector<double> handover_ticks;
    double bytes = 0;
    std::uint64_t copies = 0;
    std::uint64_t skipped = 0;
    for (std::size_t index = 0; index < servers_.size(); ++index) {
      const mayfly::detail::ZoneFigures& before = first.servers[index].zone;
      const mayfly::detail::ZoneFigures& after = last.servers[index].zone;
      cpu_ms.push_back((last.servers[index].cpu_ms - first.servers[index].cpu_ms) / ticks);
      for (std::size_t took = 0; took < after.arrivals.size(); ++took)
        handover_ticks.insert(handover_ticks.end(), after.arrivals[took] - before.arrivals[took],
                              static_cast<double>(took));
      bytes += static_cast<double>(after.traffic.bytes_sent - before.traffic.bytes_sent);
      copies += after.copies;
      skipped += after.skipped_ticks - before.skipped_ticks;
    }
    Figures figures("world");
    figures.add("servers", workload_.servers);
    figures.add("busiestCpuMsPerTick", std::ranges::max(cpu_ms), 2);
    figures.add("meanCpuMsPerTick", std::reduce(cpu_ms.begin(), cpu_ms.end()) / workload_.servers, 2);
    figures.add("serverRssMiB", std::ranges::max(last.servers, {}, &ServerSample::mib).mib, 1);
    figures.add("copiesPerServer", copies / servers_.size());
    figures.add("borderBytesPerTick", bytes / ticks, 0);
    figures.add("handoversPerTick", static_cast<double>(handover_ticks.size()) / ticks, 2);
    figures.add("handoverTicksP99", handover_ticks.empty() ? 0 : percentile(handover_ticks, 0.99), 0);
    figures.add("skippedTicks", skipped);
    figures.add("natsCpuMsPerTick", (last.nats_ms - first.nats_ms) / ticks, 3);
    figures.add("postgresCpuMsPerTick", (last.postgres_ms - first.postgres_ms) / ticks, 3);
    return figures;
  }

  /// Each entity must be on one server, and each client must see those that are near it.
  [[nodiscard]] bool verify(const Channel& clients) const {
    order_all(WorldOrder::Stand);
    std::this_thread::sleep_for(settling_ticks * workload_.tick());
    order_all(WorldOrder::List);
    Places places;
    std::size_t count = 0;
    for (const ChildProcess& server : servers_) count += receive_places(server.channel(), places);
    clients.send(WorldOrder::List);
    for (const auto& [id, place] : places) clients.send(place);
    clients.send(Placed{});
    return clients.receive<bool>() && count == places.size() &&
           std::cmp_equal(count, workload_.servers * (workload_.entities + workload_.clients()));
  }

  const SharedWorld& workload_;
  std::deque<ChildProcess> servers_;
  std::vector<Listening> urls_;
};

}  // namespace

bool run_world(const SharedWorld& workload) { return WorldRun(workload).run(); }

}  // namespace bench
