#include <mayfly/client.h>
#include <mayfly/rooms.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <thread>

#include "figures.h"
#include "process.h"
#include "runs.h"
#include "stage.h"

// The workload of peers/colyseus/rooms.mjs.
namespace bench {
namespace {

using std::chrono::steady_clock;

constexpr int room_seats = 4;
constexpr int joins_in_flight = 100;
constexpr std::chrono::seconds idle_time{2};

Scenario scenario_of_a_room(const Rooms& rooms) {
  Scenario scenario{{.entities = 50, .clients = room_seats}};
  scenario.ticks = rooms.ticks;
  return scenario;
}

/// Each side sends it when it has finished a phase, or wants the other to begin one.
struct NextPhase {};

struct RoomProgress {
  std::atomic<bool> has_started = false;
  /// Of all rooms together.
  std::atomic<std::int64_t> tick_count = 0;
};

class RoomGame final : public mayfly::System {
 public:
  RoomGame(const Scenario& scenario, mayfly::Server& room, RoomProgress& progress)
      : last_tick_(scenario.all_ticks()), stage_(scenario, room), progress_(progress) {}

  void update(mayfly::World& /*world*/, const mayfly::Frame& /*frame*/) override {
    if (!progress_.has_started || tick_ == last_tick_) return;
    stage_.simulate(tick_);
    stage_.assign(tick_++);
    progress_.tick_count.fetch_add(1, std::memory_order_relaxed);
  }

 private:
  int last_tick_;
  Stage stage_;
  RoomProgress& progress_;
  int tick_ = 0;
};

void run_room_frame(mayfly::Client& client) {
  client.begin_frame();
  for (auto [connection, end] : client.world().query<mayfly::Disconnected>()) throw std::runtime_error(end.message);
  client.end_frame();
}

bool has_final_state(mayfly::Client& client, const Workload& workload) {
  std::size_t count = 0;
  for (auto [entity, position] : client.world().query<mayfly::Position>()) {
    const Walker& walker = workload.walkers().at(client.world().id_of(entity).value - 1);
    count += std::max(std::abs(position.x - walker.x), std::abs(position.z - walker.z)) < 0.0051 ? 1 : 0;
  }
  return count == workload.walkers().size();
}

void join_rooms(std::deque<mayfly::Client>& clients) {
  std::vector<mayfly::Client*> joining;
  for (auto next = clients.begin(); next != clients.end() || !joining.empty();) {
    for (; next != clients.end() && std::ssize(joining) < joins_in_flight; ++next) {
      require(next->join({.create = mayfly::CreateRoom::IfNone}));
      joining.push_back(&*next);
    }
    std::erase_if(joining, [](mayfly::Client* client) {
      run_room_frame(*client);
      return client->synchronized();
    });
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
}

void run_room_clients(const Rooms& rooms, const Channel& server) {
  mayfly::ClientOptions options;
  options.url = server.receive<Listening>().url.data();
  std::deque<mayfly::Client> clients;
  while (std::ssize(clients) < std::int64_t{rooms.count} * room_seats) clients.emplace_back(schema(), options);
  // The first room is made apart, so that what all rooms share does not count as one's cost.
  for (const int count : {1, rooms.count - 1}) {
    for (int room = 0; room < count; ++room) require(clients[0].wait_for(clients[0].rooms().create({})));
    server.send(NextPhase{});
    std::ignore = server.receive<NextPhase>();
  }
  join_rooms(clients);
  server.send(NextPhase{});

  const Scenario scenario = scenario_of_a_room(rooms);
  Workload workload(scenario);
  for (int tick = 0; tick < scenario.all_ticks(); ++tick) workload.step(tick);
  const auto run_frames = [&clients] {
    const steady_clock::time_point next_frame = steady_clock::now() + tick_period;
    std::ranges::for_each(clients, run_room_frame);
    std::this_thread::sleep_until(next_frame);
  };
  while (!server.poll<NextPhase>()) run_frames();
  for (int frame = 0; frame < 10; ++frame) run_frames();
  server.send(
      std::ranges::all_of(clients, [&workload](mayfly::Client& client) { return has_final_state(client, workload); }));
  std::ignore = server.receive<NextPhase>();
}

struct RoomSample {
  steady_clock::time_point time = steady_clock::now();
  double cpu_ms = process_cpu_ms();
  double mib = resident_mib();
  std::int64_t tick_count = 0;
};

double idle_cpu_ms_per_second() {
  const double before = process_cpu_ms();
  std::this_thread::sleep_for(idle_time);
  return (process_cpu_ms() - before) / idle_time.count();
}

void measure_empty_rooms(const Rooms& rooms, const Channel& clients, Figures& figures) {
  std::ignore = clients.receive<NextPhase>();
  figures.add("oneEmptyRoomCpuMsPerSecond", idle_cpu_ms_per_second(), 2);
  const double before = resident_mib();
  clients.send(NextPhase{});
  std::ignore = clients.receive<NextPhase>();
  figures.add("emptyRoomsCpuMsPerSecond", idle_cpu_ms_per_second(), 2);
  figures.add("emptyRoomKiB", (resident_mib() - before) * 1024 / (rooms.count - 1), 1);
}

void measure_joins(const Rooms& rooms, const Channel& clients, Figures& figures) {
  const RoomSample before;
  clients.send(NextPhase{});
  std::ignore = clients.receive<NextPhase>();
  figures.add("joinsPerSecond", 1000.0 * rooms.count * room_seats / in_milliseconds(steady_clock::now() - before.time),
              0);
}

void measure_matches(const Rooms& rooms, RoomProgress& progress, Figures& figures) {
  const auto sample_at = [&](int tick) {
    while (progress.tick_count < std::int64_t{tick} * rooms.count) std::this_thread::sleep_for(tick_period);
    return RoomSample{.tick_count = progress.tick_count};
  };
  progress.has_started = true;
  const RoomSample first = sample_at(warm_up_ticks);
  // Before any room has made its last move.
  const RoomSample last = sample_at(warm_up_ticks + rooms.ticks * 9 / 10);
  sample_at(warm_up_ticks + rooms.ticks);
  const double ticks = static_cast<double>(last.tick_count - first.tick_count) / rooms.count;
  figures.add("serverCpuMsPerTick", (last.cpu_ms - first.cpu_ms) / ticks, 2);
  figures.add("achievedHz", 1000 * ticks / in_milliseconds(last.time - first.time), 2);
  figures.add("serverRssMiB", last.mib, 1);
}

}  // namespace

bool run_rooms(const Rooms& rooms) {
  const ChildProcess process([&rooms](const Channel& server) { run_room_clients(rooms, server); });
  const Channel clients = process.channel();

  const Scenario scenario = scenario_of_a_room(rooms);
  RoomProgress progress;
  const auto set_up = [&](mayfly::Server& room) { room.scene().add_system<RoomGame>(scenario, room, progress); };
  mayfly::HostingOptions options{.server = quietly(Stage::options_for(scenario))};
  options.server.handle_signals = false;
  options.rooms.max_rooms_per_identity = options.rooms.max_rooms;
  mayfly::RoomHost host(schema(), {{.name = "match", .set_up = set_up, .seats = room_seats}}, options);
  require(host.listen());
  const std::jthread serving([&host](const std::stop_token& stop) {
    const std::stop_callback stopping(stop, [&host] { host.stop(); });
    std::ignore = host.run();
  });
  clients.send(Listening::at(host.url()));

  Figures figures("rooms");
  figures.add("rooms", rooms.count);
  measure_empty_rooms(rooms, clients, figures);
  measure_joins(rooms, clients, figures);
  measure_matches(rooms, progress, figures);
  clients.send(NextPhase{});
  return figures.print(clients.receive<bool>());
}

}  // namespace bench
