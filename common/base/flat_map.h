#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>

namespace mayfly::detail {

/// The table uses a hash's low bits, and std::hash leaves those of an integer as they are. Ids and slots mostly come in
/// order, so eight in a row stay neighbours, and share their cache misses.
struct IntegerHash {
  std::size_t operator()(std::uint64_t key) const {
    const std::uint64_t mixed = (key >> 3U) * 0x9E3779B97F4A7C15U;
    return static_cast<std::size_t>((mixed ^ mixed >> 32U) + (key & 7U));
  }
};

/// For integer keys on hot paths. Inserting and erasing move its values.
template <class Key, class Value>
using FlatMap = tsl::robin_map<Key, Value, IntegerHash>;

}  // namespace mayfly::detail
