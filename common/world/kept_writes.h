#pragma once

#include <spdlog/logger.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "mayfly/ecs/pool.h"
#include "projection.h"

namespace mayfly::detail {

/// Detects writes through references that were kept past their frame, and marks them as written so that they are sent.
///
/// Comparing every value in every frame would take time in proportion to the world, so each frame compares only a few.
/// Once such a write is found, all values of that type are compared in every frame.
class KeptWrites {
 public:
  /// Returns the value last sent for a row.
  using Sent = std::function<RowView(RowRef row)>;

  KeptWrites(WriteLog& log, Projection& projection) : log_(log), projection_(projection) {}

  /// For one of many worlds in a process.
  void share_budget() { budget_per_frame_ /= 16; }
  void find(const Sent& sent, spdlog::logger& logger);

 private:
  /// Marks the value as written if it differs from what was sent, and returns whether it did.
  bool check(Pool& pool, std::uint32_t slot, const Sent& sent);

  WriteLog& log_;
  Projection& projection_;
  std::vector<Pool*> polled_;
  std::size_t next_pool_ = 0;
  std::uint32_t next_slot_ = 0;
  /// A frame scans this many slots, or compares 64 small values or about 4 KiB.
  std::int64_t budget_per_frame_ = 1024;
  /// The number of slots left to scan. A large value can make it negative, which reduces later frames' budgets.
  std::int64_t budget_ = 0;
  RowChange change_;
};

}  // namespace mayfly::detail
