#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "peers/room_peer.h"

namespace mayfly::detail {

/// The last refused value of each blob that a client writes. The client's next splices may already be on their way, and
/// are edits to that value.
class RefusedValues {
 public:
  /// The writer, the entity, the component and the blob.
  using Key = std::tuple<PeerId, std::uint64_t, std::uint32_t, std::uint32_t>;

  [[nodiscard]] const std::string* find(const Key& key) const {
    for (const Values* values : {&newer_, &older_}) {
      if (const auto found = values->find(key); found != values->end()) return &found->second;
    }
    return nullptr;
  }

  /// A value is kept until about `generation_bytes` of later ones have been refused.
  void set(const Key& key, const std::string& value) {
    erase(key);
    if (newer_bytes_ + cost_of(value) > generation_bytes) {
      older_ = std::exchange(newer_, {});
      newer_bytes_ = 0;
    }
    newer_bytes_ += cost_of(newer_[key] = value);
  }

  void erase(const Key& key) {
    older_.erase(key);
    if (const auto node = newer_.extract(key)) newer_bytes_ -= cost_of(node.mapped());
  }

 private:
  using Values = std::map<Key, std::string>;

  static constexpr std::size_t generation_bytes = std::size_t{8} << 20U;
  static constexpr std::size_t node_bytes = 128;

  static std::size_t cost_of(const std::string& value) { return node_bytes + value.size(); }

  Values newer_;
  Values older_;
  std::size_t newer_bytes_ = 0;
};

}  // namespace mayfly::detail
