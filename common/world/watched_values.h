#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "mayfly/ecs/pool.h"
#include "mayfly/reactive/channel.h"

namespace mayfly::detail {

/// Copies of the values that game code holds writable references to. Comparing with them is the only way to see a write
/// through such a reference. Values do not move within a frame, and neighbours with no pointers are compared as a
/// block.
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
    /// Into `bytes_`, unless there is a `copy`.
    std::size_t offset;
    std::shared_ptr<void> copy;
  };

  void update(const Block& block, const OnChange& on_change);

  std::vector<Value> values_;
  std::vector<Block> blocks_;
  std::vector<std::byte> bytes_;
};

}  // namespace mayfly::detail
