#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "flat_map.h"

namespace mayfly::detail {

/// A map from entity ids to indices. Ids are mostly consecutive, so four share a bucket, which takes a third of the
/// memory.
class IdMap {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] std::optional<std::uint32_t> find(std::uint64_t id) const {
    const auto found = buckets_.find(id / bucket_size);
    if (found == buckets_.end() || found->second[id % bucket_size] == 0) return std::nullopt;
    return found->second[id % bucket_size] - 1;
  }
  [[nodiscard]] bool contains(std::uint64_t id) const { return find(id).has_value(); }
  /// The id must be in the map.
  [[nodiscard]] std::uint32_t at(std::uint64_t id) const { return find(id).value(); }

  /// Each id with its index, in no particular order.
  [[nodiscard]] std::vector<std::pair<std::uint64_t, std::uint32_t>> items() const {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> items;
    items.reserve(size_);
    for (const auto& [key, bucket] : buckets_) {
      for (std::size_t lane = 0; lane < bucket_size; ++lane) {
        if (bucket[lane] != 0) items.emplace_back(key * bucket_size + lane, bucket[lane] - 1);
      }
    }
    return items;
  }

  /// For this many consecutive ids.
  void reserve(std::size_t count) {
    if (count / bucket_size > buckets_.size()) buckets_.reserve(count / bucket_size);
  }

  /// Returns false, and changes nothing, if the id is in the map.
  bool insert(std::uint64_t id, std::uint32_t index) {
    std::uint32_t& stored = buckets_[id / bucket_size][id % bucket_size];
    if (stored != 0) return false;
    stored = index + 1;
    ++size_;
    return true;
  }

  void insert_or_assign(std::uint64_t id, std::uint32_t index) {
    size_ += std::exchange(buckets_[id / bucket_size][id % bucket_size], index + 1) == 0 ? 1 : 0;
  }

  void erase(std::uint64_t id) {
    auto found = buckets_.find(id / bucket_size);
    if (found == buckets_.end()) return;
    size_ -= std::exchange(found.value()[id % bucket_size], 0) != 0 ? 1 : 0;
    if (found->second == Bucket{}) buckets_.erase(id / bucket_size);
  }

 private:
  static constexpr std::size_t bucket_size = 4;
  /// Each item is 1 more than an index, or 0.
  using Bucket = std::array<std::uint32_t, bucket_size>;

  FlatMap<std::uint64_t, Bucket> buckets_;
  std::size_t size_ = 0;
};

}  // namespace mayfly::detail
