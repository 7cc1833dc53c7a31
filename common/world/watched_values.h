#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "mayfly/ecs/pool.h"
#include "mayfly/reactive/channel.h"

namespace mayfly::detail {

/// Copies of the values to which game code holds writable references. Comparing with a copy is the only way to detect a
/// write through such a reference. Values do not move within a frame, so adjacent values without pointers are compared
/// as one block.
class WatchedValues {
 public:
  struct Value {
    WriteLog::Entry write;
    const ComponentChannel* channel;
    void* address;
  };
  using OnChange = std::function<void(const Value& value, const void* before)>;

  [[nodiscard]] const std::vector<Value>& values() const { return values_; }
  void add(const Value& value);
  void clear();

  /// Brings the copies up to date. `on_change` may be empty.
  void update(const OnChange& on_change);
  /// The same for one value.
  void update(const void* address, const OnChange& on_change);

 private:
  /// Neighbouring values of a type with no pointers, or else one value.
  struct Block {
    std::size_t first;
    std::size_t count;
    std::byte* address;
    std::size_t value_size;
    /// An offset into `bytes_`. Unused if `copy` is set.
    std::size_t offset;
    std::shared_ptr<void> copy;
  };

  void update(const Block& block, const OnChange& on_change);

  std::vector<Value> values_;
  std::vector<Block> blocks_;
  std::vector<std::byte> bytes_;
};

}  // namespace mayfly::detail
