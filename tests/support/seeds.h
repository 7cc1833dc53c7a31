#pragma once

#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace mayfly {

/// The first `count` seeds, or as many as MAYFLY_SEEDS says. A test names its seed with SCOPED_TRACE.
inline std::vector<std::uint32_t> seeds(std::uint32_t count) {
  if (const char* wanted = std::getenv("MAYFLY_SEEDS")) count = static_cast<std::uint32_t>(std::stoul(wanted));
  std::vector<std::uint32_t> result;
  for (std::uint32_t seed = 1; seed <= count; ++seed) result.push_back(seed);
  return result;
}

/// The same on every standard library, which the distributions are not.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  int below(std::size_t bound) { return static_cast<int>(bits() % bound); }
  bool one_in(int count) { return below(count) == 0; }

  template <class Range>
  auto& pick(Range& range) {
    return *std::next(range.begin(), below(range.size()));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace mayfly
