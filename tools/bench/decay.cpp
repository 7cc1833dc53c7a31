#include <bench.mayfly.h>

#include <vector>

#include "figures.h"
#include "process.h"
#include "runs.h"
#include "turnover.h"

namespace bench {

// A shared machine's speed varies by more than the slowdown being measured. So a second, fresh game provides the
// baseline (its first tenth after warm-up), interleaved with the old game's last tenth.
bool run_decay(int frames) {
  constexpr int turns = 100;
  const int tenth = frames / 10;
  Turnover old(schema());
  old.play(tenth);
  const double warm_mib = resident_mib();
  old.play(8 * tenth);
  const double late_mib = resident_mib();

  Turnover young(schema());
  young.play(tenth);
  double young_us = 0;
  double old_us = 0;
  for (int turn = 0; turn < turns; ++turn) {
    young_us += young.play(tenth / turns) / turns;
    old_us += old.play(tenth / turns) / turns;
  }

  Figures figures("decay");
  figures.add("frames", frames);
  figures.add("firstWarmTenthUsPerFrame", young_us, 1);
  figures.add("lastTenthUsPerFrame", old_us, 1);
  figures.add("costRatio", old_us / young_us, 3);
  figures.add("warmRssMiB", warm_mib, 2);
  figures.add("lateRssMiB", late_mib, 2);
  return figures.print(old.verify() && young.verify());
}

}  // namespace bench
