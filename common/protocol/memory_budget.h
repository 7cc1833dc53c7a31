#pragma once

#include <cstddef>
#include <cstdint>

#include "replica.h"

namespace mayfly::detail {

/// Limits the memory of a replica that is filled from untrusted input. It keeps a cheap upper bound, and measures the
/// real size only when that bound passes the limit.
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

  /// The error to report once the budget is exceeded.
  [[nodiscard]] Error error() const;

  // Call these before adding. They return false if the addition does not fit.
  [[nodiscard]] bool admits_entities(std::size_t count);
  [[nodiscard]] bool admits_places(const Table& table, std::uint64_t place_count);
  [[nodiscard]] bool admits_bytes(std::size_t count);

  /// Like admits_bytes(), for memory outside the replica. The bytes count until release().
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
