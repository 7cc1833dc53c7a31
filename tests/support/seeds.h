#pragma once

#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace mayfly {

/// Returns the first `count` seeds. MAYFLY_SEEDS overrides the count, and MAYFLY_SEED sets the first seed. MAYFLY_SEED
/// alone runs just that seed. A test reports its seed with SCOPED_TRACE.
inline std::vector<std::uint32_t> seeds(std::uint32_t count) {
  const auto setting = [](const char* name, std::uint32_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? static_cast<std::uint32_t>(std::stoul(text)) : otherwise;
  };
  std::vector<std::uint32_t> result(setting("MAYFLY_SEEDS", std::getenv("MAYFLY_SEED") != nullptr ? 1 : count));
  std::iota(result.begin(), result.end(), setting("MAYFLY_SEED", 1));
  return result;
}

/// Random numbers that are the same with every standard library, unlike those of the standard distributions.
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
