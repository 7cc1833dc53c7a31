#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <type_traits>
#include <utility>

#include "mayfly/schema/reflect.h"

namespace mayfly::detail {

/// Whether two messages have the same bytes on the wire.
bool same_encoding(const MessageTable& table, const void* left, const void* right);

/// Unlike ==, this treats a NaN as equal to itself, and -0 as different from 0.
template <class T>
bool same_bits(const T& left, const T& right) {
  if constexpr (Message<T>) {
    return same_encoding(Reflect<T>::table(), &left, &right);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::memcmp(&left, &right, sizeof(T)) == 0;  // NOLINT(bugprone-suspicious-memory-comparison)
  } else {
    return left == right;
  }
}

/// Leaves `update` unchanged if no entry differs, as when only fields unknown to this schema version have changed.
template <class Key, class Value>
void describe_map(const std::map<Key, Value>& before, const std::map<Key, Value>& after,
                  std::optional<MapUpdate<Key, Value>>& update) {
  MapUpdate<Key, Value> difference;
  for (const auto& entry : after) {
    const auto old = before.find(entry.first);
    if (old == before.end() || !same_bits(old->second, entry.second))
      difference.set.insert(difference.set.end(), entry);
  }
  for (const auto& entry : before) {
    if (!after.contains(entry.first)) difference.erased.push_back(entry.first);
  }
  if (!difference.set.empty() || !difference.erased.empty()) update = std::move(difference);
}

template <class Key, class Value>
void apply_map(const MapUpdate<Key, Value>& update, std::map<Key, Value>& map) {
  for (const Key& key : update.erased) map.erase(key);
  for (const auto& [key, value] : update.set) map.insert_or_assign(key, value);
}

}  // namespace mayfly::detail
