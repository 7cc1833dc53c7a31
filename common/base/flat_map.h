#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>

#include "mayfly/core/bulk_vector.h"

namespace mayfly::detail {

/// The table indexes by a hash's low bits, and std::hash does not mix integers. This hash does, but keeps each run of
/// eight keys adjacent: ids and slots are mostly accessed in order, and then share cache lines.
struct IntegerHash {
  std::size_t operator()(std::uint64_t key) const {
    const std::uint64_t mixed = (key >> 3U) * 0x9E3779B97F4A7C15U;
    return static_cast<std::size_t>((mixed ^ mixed >> 32U) + (key & 7U));
  }
};

/// A hash map for integer keys on hot paths. Inserting and erasing invalidate references to its values.
template <class Key, class Value>
using FlatMap = tsl::robin_map<Key, Value, IntegerHash, std::equal_to<>, BulkAllocator<std::pair<Key, Value>>>;

}  // namespace mayfly::detail
