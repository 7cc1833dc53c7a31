#include <fmt/format.h>
#include <mayfly/testing.h>

#include <filesystem>
#include <map>
#include <random>

#include "bench.mayfly.h"
#include "figures.h"
#include "process.h"
#include "runs.h"

namespace bench {
namespace {

using mayfly::Position;
using std::chrono::steady_clock;

constexpr int ticks_per_minute = std::chrono::minutes{1} / tick_period;
constexpr int seek_count = 200;

/// The ticks to seek to, in order, and the server's checksum after each.
struct Goals {
  std::array<std::uint64_t, seek_count> ticks;
  std::array<std::uint64_t, seek_count> checksums;
};

struct SeekFigures {
  double open_ms;
  double seek_ms;
  double peak_mib;
  bool verified;
};

Goals record(const std::string& file, int ticks) {
  Goals goals{};
  std::mt19937 random(1);
  std::multimap<std::uint64_t, int> indexes;
  for (int index = 0; index < seek_count; ++index) indexes.emplace(goals.ticks.at(index) = 1 + random() % ticks, index);

  Workload workload(Scenario{{.entities = 1'000}});
  mayfly::ServerOptions options;
  options.loop.frames_per_second = ticks_per_minute / 60.0;
  options.capture.file = file;
  mayfly::testing::Rig rig(schema(), options);
  mayfly::World& world = rig.server().world();
  std::vector<mayfly::Entity> entities;
  while (entities.size() < workload.walkers().size()) {
    entities.push_back(world.spawn(Position{}, Unit{full_health, "e" + std::to_string(entities.size())}));
  }
  for (int tick = 1; tick <= ticks; ++tick) {
    workload.step(tick);
    for (std::size_t index = 0; index < entities.size(); ++index) {
      world.write<Position>(entities[index]) = {.x = workload.walkers()[index].x, .z = workload.walkers()[index].z};
    }
    rig.tick();
    for (auto [goal, last] = indexes.equal_range(tick); goal != last; ++goal)
      goals.checksums.at(goal->second) = world.checksum();
  }
  require(rig.server().capture().stop());
  return goals;
}

SeekFigures replay(const std::string& file, const Goals& goals) {
  mayfly::Client client(schema(), {.url = "replay://" + file});
  const steady_clock::time_point opening = steady_clock::now();
  require(client.connect());
  SeekFigures figures{in_milliseconds(steady_clock::now() - opening), 0, 0, true};
  for (int index = 0; index < seek_count; ++index) {
    const steady_clock::time_point seeking = steady_clock::now();
    client.replay()->seek(goals.ticks.at(index));
    mayfly::testing::Rig::frame(client);
    figures.seek_ms += in_milliseconds(steady_clock::now() - seeking) / seek_count;
    figures.verified = figures.verified && client.world().checksum() == goals.checksums.at(index);
  }
  client.replay()->seek(0);
  for (int frame = 0; client.replay() != nullptr; ++frame) {
    mayfly::testing::Rig::frame(client);
    if (frame % 20 == 0) figures.peak_mib = std::max(figures.peak_mib, resident_mib());
  }
  return figures;
}

}  // namespace

bool run_seek(const std::string& folder, bool keeps_files) {
  Figures line("seek");
  std::vector<SeekFigures> runs;
  for (const auto& [name, minutes] : {std::pair("minute", 1), std::pair("hour", 60)}) {
    const std::string file = (std::filesystem::path(folder) / fmt::format("bench-{}.mayfly", name)).string();
    const Goals goals = run_in_child([&, ticks = minutes * ticks_per_minute] { return record(file, ticks); });
    const SeekFigures& figures = runs.emplace_back(run_in_child([&] { return replay(file, goals); }));
    line.add(fmt::format("{}FileMiB", name), static_cast<double>(std::filesystem::file_size(file)) / 0x1p20, 1);
    line.add(fmt::format("{}OpenMs", name), figures.open_ms, 2);
    line.add(fmt::format("{}SeekMs", name), figures.seek_ms, 2);
    line.add(fmt::format("{}ReplayRssMiB", name), figures.peak_mib, 1);
    if (!keeps_files) std::filesystem::remove(file);
  }
  line.add("seekRatio", runs[1].seek_ms / runs[0].seek_ms, 2);
  return line.print(runs[0].verified && runs[1].verified);
}

}  // namespace bench
