#include <filesystem>

#include "bench.mayfly.h"
#include "figures.h"
#include "mayfly/store.h"
#include "mayfly/testing.h"
#include "process.h"
#include "runs.h"
#include "workload.h"

namespace bench {
namespace {

struct StartUp {
  double milliseconds;
  double mib;
  std::uint64_t checksum;
};

/// Returns the world's checksum.
std::uint64_t fill(const std::string& file, int count) {
  mayfly::testing::Rig rig(schema());
  require(mayfly::open_store(rig.server(), {.file = file}));
  mayfly::World& world = rig.server().world();
  const Walk walk(Scenario{{.entities = count}});
  for (int index = 0; index < count; ++index) {
    const Walker walker = walk.start(index);
    world.spawn(mayfly::Position{.x = walker.x, .z = walker.z}, Unit{full_health, "e" + std::to_string(index)},
                mayfly::Persistent{});
  }
  rig.tick();
  return world.checksum();
}

StartUp start_up(const std::string& file) {
  const auto started = std::chrono::steady_clock::now();
  mayfly::testing::Rig rig(schema());
  require(mayfly::open_store(rig.server(), {.file = file}));
  rig.tick();
  return {in_milliseconds(std::chrono::steady_clock::now() - started), resident_mib(), rig.server().world().checksum()};
}

}  // namespace

bool run_start_up(const std::string& folder, int most_entities) {
  Figures line("start-up");
  bool is_verified = true;
  const std::string file = (std::filesystem::path(folder) / "bench-start-up.db").string();
  for (const auto& [name, count] : {std::pair("hundredth", most_entities / 100), std::pair("tenth", most_entities / 10),
                                    std::pair("whole", most_entities)}) {
    remove_store(file);
    const std::uint64_t checksum = run_in_child([&, entities = count] { return fill(file, entities); });
    const StartUp figures = run_in_child([&] { return start_up(file); });
    is_verified = is_verified && figures.checksum == checksum;
    line.add(fmt::format("{}UsPerEntity", name), figures.milliseconds * 1000 / count, 2);
    line.add(fmt::format("{}RssMiB", name), figures.mib, 1);
    line.add(fmt::format("{}FileMiB", name), static_cast<double>(std::filesystem::file_size(file)) / 0x1p20, 1);
  }
  remove_store(file);
  return line.print(is_verified);
}

}  // namespace bench
