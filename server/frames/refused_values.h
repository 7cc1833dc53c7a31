#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "peers/room_peer.h"

namespace mayfly::detail {

/// The last refused value of each blob that a client writes. The client's next splices may already be on their way, and
/// are edits to that value.
class RefusedValues {
 public:
  /// The writer, the entity, the component and the blob.
  using Key = std::tuple<PeerId, std::uint64_t, std::uint32_t, std::uint32_t>;

  [[nodiscard]] const std::string* find(const Key& key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? nullptr : &found->second;
  }

  /// Past `max_bytes`, all others are forgotten. Splices to a forgotten value are refused.
  void set(const Key& key, const std::string& value) {
    erase(key);
    if (bytes_ + cost_of(value) > max_bytes) *this = {};
    bytes_ += cost_of(values_[key] = value);
  }

  void erase(const Key& key) {
    if (const auto node = values_.extract(key)) bytes_ -= cost_of(node.mapped());
  }

 private:
  static constexpr std::size_t max_bytes = std::size_t{16} << 20U;
  static constexpr std::size_t node_bytes = 128;

  static std::size_t cost_of(const std::string& value) { return node_bytes + value.size(); }

  std::map<Key, std::string> values_;
  std::size_t bytes_ = 0;
};

}  // namespace mayfly::detail
