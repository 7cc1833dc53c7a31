#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <tuple>

#include "mayfly/capture.pb.h"
#include "protocol/replica.h"

namespace mayfly::detail {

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

  /// By entity, component id and tick.
  std::map<std::tuple<std::uint64_t, std::uint32_t, std::uint64_t>, std::shared_ptr<const PastValue>> values_;
};

}  // namespace mayfly::detail
