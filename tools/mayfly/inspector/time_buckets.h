#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace mayfly::tool {

/// Several series over time. Buckets widen as the capture grows, which bounds the memory. `Cell` has `+=`.
template <class Cell>
class TimeBuckets {
 public:
  struct Series {
    void add(std::size_t bucket, const Cell& cell) {
      if (buckets.empty()) first = bucket;
      if (bucket < first) buckets.insert(buckets.begin(), std::exchange(first, bucket) - bucket, Cell{});
      buckets.resize(std::max(buckets.size(), bucket - first + 1));
      buckets[bucket - first] += cell;
      total += cell;
    }

    /// The bucket number of `buckets[0]`.
    std::size_t first = 0;
    std::vector<Cell> buckets;
    Cell total{};
  };
  using Ranking = std::vector<std::pair<std::uint64_t, const Series*>>;

  TimeBuckets(std::uint64_t first_tick, std::uint64_t ticks_per_bucket)
      : first_tick_(first_tick), ticks_per_bucket_(ticks_per_bucket) {}

  [[nodiscard]] std::uint64_t first_tick() const { return first_tick_; }
  [[nodiscard]] std::uint64_t ticks_per_bucket() const { return ticks_per_bucket_; }

  void add(std::uint64_t key, std::uint64_t tick, const Cell& cell) {
    constexpr std::size_t max_buckets = 512;
    const std::uint64_t offset = tick - std::min(tick, first_tick_);
    while (offset / ticks_per_bucket_ >= max_buckets) widen();
    series_[key].add(offset / ticks_per_bucket_, cell);
  }

  /// The keys and their series, by descending `weight(key, total)` and then by key.
  template <class Weight>
  [[nodiscard]] Ranking ranked(Weight weight) const {
    Ranking ranking;
    ranking.reserve(series_.size());
    for (const auto& [key, series] : series_) ranking.emplace_back(key, &series);
    std::ranges::sort(ranking, std::greater{}, [&weight](const auto& entry) {
      return std::pair(weight(entry.first, entry.second->total), ~entry.first);
    });
    return ranking;
  }

 private:
  void widen() {
    ticks_per_bucket_ *= 2;
    for (auto& [key, series] : series_) {
      const Series narrow = std::exchange(series, {});
      for (std::size_t index = 0; index < narrow.buckets.size(); ++index)
        series.add((narrow.first + index) / 2, narrow.buckets[index]);
    }
  }

  std::uint64_t first_tick_;
  std::uint64_t ticks_per_bucket_;
  std::map<std::uint64_t, Series> series_;
};

/// The most series that a chart names.
inline constexpr std::size_t max_named_series = 100;

/// Adds the key to a name that an earlier series has. A player who reconnects is a new client with the same name.
class SeriesNames {
 public:
  std::string unique(const std::string& name, std::uint64_t key) {
    return names_.insert(name).second ? name : name + " (" + std::to_string(key) + ")";
  }

 private:
  std::set<std::string> names_;
};

}  // namespace mayfly::tool
