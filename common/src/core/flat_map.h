#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>

namespace mayfly::detail {

/// The table uses a hash's low bits, and std::hash leaves those of an integer as they are.
struct IntegerHash {
  std::size_t operator()(std::uint64_t key) const {
    key *= 0x9E3779B97F4A7C15U;
    return static_cast<std::size_t>(key ^ key >> 32U);
  }
};

/// For integer keys on hot paths. Inserting and erasing move its values.
template <class Key, class Value>
using FlatMap = tsl::robin_map<Key, Value, IntegerHash>;

}  // namespace mayfly::detail
