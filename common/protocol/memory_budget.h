#pragma once

#include <cstddef>
#include <cstdint>

#include "replica.h"

namespace mayfly::detail {

/// Keeps the memory of a replica that a stranger fills within a limit. It adds up whatever may make it grow, and
/// measures the real size only when that sum says that it could be too much.
class MemoryBudget {
 public:
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  static constexpr std::size_t default_limit = std::size_t{16} << 20U;
#else
  static constexpr std::size_t default_limit = std::size_t{2} << 30U;
#endif

  explicit MemoryBudget(Replica& replica) : replica_(replica) {}

  void set_limit(std::size_t bytes) { limit_ = next_measuring_ = bytes; }
  [[nodiscard]] std::size_t limit() const { return limit_; }
  [[nodiscard]] bool is_exceeded() const { return is_exceeded_; }

  /// What to report once it is exceeded.
  [[nodiscard]] Error error() const;

  // Ask before adding. False means that it does not fit.
  [[nodiscard]] bool admits_entities(std::size_t count);
  [[nodiscard]] bool admits_places(const Table& table, std::uint64_t place_count);
  [[nodiscard]] bool admits_bytes(std::size_t count);

  /// The same for memory outside the replica that shares its limit, and counts until it is released.
  [[nodiscard]] bool reserve(std::size_t bytes);
  void release(std::size_t bytes);

 private:
  [[nodiscard]] std::size_t measure() const;

  Replica& replica_;
  std::size_t limit_ = default_limit;
  std::size_t next_measuring_ = default_limit;
  std::size_t at_most_ = 0;
  std::size_t reserved_ = 0;
  bool is_exceeded_ = false;
};

}  // namespace mayfly::detail
