#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/flat_map.h"
#include "mayfly/capture.pb.h"
#include "protocol/replica.h"

namespace mayfly::detail {

/// An entity, and a component id.
using RowKey = std::pair<std::uint64_t, std::uint32_t>;

struct RowKeyHash {
  std::size_t operator()(RowKey key) const { return IntegerHash{}(key.first ^ std::uint64_t{key.second} << 32U); }
  std::size_t operator()(std::pair<RowKey, std::uint64_t> key) const { return (*this)(key.first) + 8 * key.second; }
};

/// A row as of an earlier tick. The clients that have it share one copy.
struct PastValue {
  std::uint64_t tick = 0;
  Row row;
  /// The recording began after `tick`, so `row` is the earliest value that it had.
  bool is_substitute = false;
};

/// The values of the rows that one tick or one keyframe lists as outdated.
class PastValues {
 public:
  /// Call it before the tick is applied to `replica`. This and load() return false for malformed input.
  [[nodiscard]] bool copy_rows(const capture::ServerTick& tick, const Replica& replica);
  /// `replica` has the keyframe's world.
  [[nodiscard]] bool load(const capture::Keyframe& keyframe, const Replica& replica);
  void save(capture::Keyframe& keyframe) const;

  void add(std::uint64_t entity, std::uint32_t component, const std::shared_ptr<const PastValue>& value);
  /// The row must have been listed.
  [[nodiscard]] const std::shared_ptr<const PastValue>& at(std::uint64_t entity, std::uint32_t component,
                                                           std::uint64_t tick) const;

 private:
  [[nodiscard]] bool copy_rows(const capture::ClientTick& news, const Replica& replica, bool are_substitutes);

  /// By row and tick.
  tsl::robin_map<std::pair<RowKey, std::uint64_t>, std::shared_ptr<const PastValue>, RowKeyHash> values_;
};

}  // namespace mayfly::detail
