#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "base/once.h"
#include "mayfly/timeline/row_blender.h"
#include "protocol/tick_changes.h"

namespace mayfly::detail {

/// How far each changed row has moved in this tick, as a client's teleport rule measures it.
class StepLengths {
 public:
  explicit StepLengths(const TickChanges& changes);

  /// Whether the table has floats for a client to interpolate.
  [[nodiscard]] bool can_move(std::uint32_t table) const { return tables_[table].can_move; }
  /// Indexed by change. It is computed on first use, by any thread.
  [[nodiscard]] std::span<const float> of(std::uint32_t table) const;
  void end_tick();

 private:
  struct Entry {
    explicit Entry(const ComponentType& type);

    RowBlender blender;
    bool can_move;
    mutable Once measuring;
    mutable std::vector<float> lengths;
  };

  const TickChanges& changes_;
  std::deque<Entry> tables_;
};

}  // namespace mayfly::detail
