// The least that a client can do on the workloads: no sockets, no entity system, no checks, and steps that are already
// unpacked. Usage: client_floor broadcast|churn|join
#include <array>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <optional>
#include <random>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace {

struct Change {
  std::uint32_t place;
  std::array<std::int8_t, 2> steps;
};

struct Update {
  std::uint32_t place;
  std::array<std::optional<double>, 3> fields;
};

struct Client {
  explicit Client(std::size_t count) : rows(count), positions(count) {}

  /// Decodes, stores, lists and reads each change.
  double frame(const std::vector<Change>& changes) {
    updates.resize(changes.size());
    for (std::size_t i = 0; i < changes.size(); ++i) {
      const auto [place, steps] = changes[i];
      std::array<std::int64_t, 6>& row = rows[place];
      std::array<double, 3>& position = positions[place];
      position[0] = static_cast<double>(row[0] += row[3] += steps[0]) * 0.01;
      position[2] = static_cast<double>(row[2] += row[5] += steps[1]) * 0.01;
      updates[i].place = place;
      updates[i].fields[0] = position[0];
      updates[i].fields[2] = position[2];
    }
    double sum = 0;
    for (const Update& update : updates) sum += update.fields[0].value_or(0) + update.fields[2].value_or(0);
    return sum;
  }

  /// Each has its columns, and then their last steps.
  std::vector<std::array<std::int64_t, 6>> rows;
  std::vector<std::array<double, 3>> positions;
  std::vector<Update> updates;
};

double cpu_ns() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

/// About one entity in `stride` changes in each frame.
void measure_updates(std::size_t client_count, std::uint32_t entities, std::uint32_t stride, long pause_ns) {
  std::vector<Client> clients(client_count, Client(entities));
  std::mt19937 random(1);
  std::vector<Change> changes;
  double time = 0;
  double updates = 0;
  double checksum = 0;
  for (int frame = -20; frame < 200; ++frame) {
    changes.clear();
    for (std::uint32_t place = 0; place < entities; ++place) {
      if (random() % stride == 0) changes.push_back({place, {static_cast<std::int8_t>(random() % 3 - 1), 1}});
    }
    const timespec pause{0, pause_ns};
    nanosleep(&pause, nullptr);
    const double start = cpu_ns();
    for (Client& client : clients) checksum += client.frame(changes);
    if (frame < 0) continue;
    time += cpu_ns() - start;
    updates += static_cast<double>(changes.size() * clients.size());
  }
  std::printf("{\"ns_per_update\":%.1f,\"checksum\":%.0f}\n", time / updates, checksum);
}

void measure_join(std::uint32_t entities) {
  const double start = cpu_ns();
  Client client(entities);
  std::unordered_map<std::uint64_t, std::uint32_t> places(entities);
  std::vector<Change> changes;
  for (std::uint32_t place = 0; place < entities; ++place) changes.push_back({places[place + 1] = place, {1, 1}});
  const double checksum = client.frame(changes);
  std::printf("{\"join_ms\":%.1f,\"checksum\":%.0f}\n", (cpu_ns() - start) / 1e6, checksum);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view workload = argc == 2 ? argv[1] : "";
  if (workload == "broadcast") {
    measure_updates(100, 1000, 1, 45'000'000);
  } else if (workload == "churn") {
    measure_updates(1, 100'000, 10, 0);
  } else if (workload == "join") {
    measure_join(100'000);
  } else {
    std::fputs("Usage: client_floor broadcast|churn|join\n", stderr);
    return 2;
  }
}
