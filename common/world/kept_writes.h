#pragma once

#include <spdlog/logger.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "mayfly/ecs/pool.h"
#include "projection.h"

namespace mayfly::detail {

/// Finds writes through references that were kept past their frame, and logs them as written so that they are sent.
///
/// Comparing every value in every frame would make a frame cost the whole world, so it compares a few in turn. Once it
/// has found such a write, it compares all values of that type in every frame.
class KeptWrites {
 public:
  /// The last value of a row that was sent.
  using Sent = std::function<RowView(RowRef row)>;

  KeptWrites(WriteLog& log, Projection& projection) : log_(log), projection_(projection) {}

  void find(const Sent& sent, spdlog::logger& logger);

 private:
  /// Marks the value as written if it differs from what was sent, and returns whether it did.
  bool check(Pool& pool, std::uint32_t slot, const Sent& sent);

  WriteLog& log_;
  Projection& projection_;
  std::vector<Pool*> polled_;
  std::size_t next_pool_ = 0;
  std::uint32_t next_slot_ = 0;
  /// In slots that may be passed. It is below 0 after a large value, which later frames make up for.
  std::int64_t budget_ = 0;
  RowChange change_;
};

}  // namespace mayfly::detail
