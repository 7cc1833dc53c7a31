#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace mayfly::test {

/// A match of 300 ticks on virtual time, with one of each thing that the inspector shows.
///
/// Entity 1 is a gauge whose level is a tenth of the tick, and whose serial is 2^63 more than the tick. Entity 2 is a
/// target, which is destroyed in tick 200 as its armour drops from 40 to 0. Entity 3 is a lift that rises, with a crate
/// (5) on it and a lamp (4) on that. "Аврора" joins after tick 20 with a rate cap of 0.5, and the server pushes her
/// three times. "two  spaces" sees everything, and has a round trip that grows after tick 150.
struct Sample {
  static constexpr std::uint64_t failed_tick = 130;

  /// Also writes Аврора's own capture, if `own_file` is not empty.
  explicit Sample(const std::string& file, const std::string& own_file = "");

  /// The gauge's level in Аврора's world, by the last tick that she had.
  std::map<std::uint64_t, float> levels;
  std::uint64_t corrections = 0;
};

}  // namespace mayfly::test
