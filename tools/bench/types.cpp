// Runs the turnover with five component types and with 500, in turns, and prints a line of JSON.
#include <bench.mayfly.h>

#include <cstdint>

#include "figures.h"
#include "turnover.h"

namespace bench {

/// CMakeLists.txt writes it.
const mayfly::Schema& wide_schema();

}  // namespace bench

int main() {
  constexpr int turns = 100;
  constexpr int frames_per_turn = 1'000;
  constexpr std::uint32_t first_idle_id = 2001;
  constexpr std::uint32_t idle_count = 495;

  bench::Turnover narrow(bench::schema());
  bench::Turnover wide(bench::wide_schema());
  // Each idle type is on an entity.
  for (std::uint32_t index = 0; index < idle_count; ++index) {
    const mayfly::Result<mayfly::Entity> entity =
        wide.world().spawn_from({.components = {{first_idle_id + index, ""}}});
    if (!entity) return 1;
    narrow.world().spawn(bench::Spot{});
  }

  narrow.play(frames_per_turn);
  wide.play(frames_per_turn);
  double narrow_us = 0;
  double wide_us = 0;
  for (int turn = 0; turn < turns; ++turn) {
    narrow_us += narrow.play(frames_per_turn) / turns;
    wide_us += wide.play(frames_per_turn) / turns;
  }

  bench::Figures figures("types");
  figures.add("fiveTypesUsPerFrame", narrow_us, 1);
  figures.add("fiveHundredTypesUsPerFrame", wide_us, 1);
  figures.add("costRatio", wide_us / narrow_us, 3);
  return figures.print(narrow.verify() && wide.verify()) ? 0 : 1;
}
