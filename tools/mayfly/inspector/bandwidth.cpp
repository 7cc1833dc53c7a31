#include "bandwidth.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "captures/traffic.h"

namespace mayfly::tool {
namespace {

constexpr std::size_t max_buckets = 512;
constexpr std::size_t max_named_series = 100;

}  // namespace

using detail::Json;

void Bandwidth::add(std::uint64_t key, std::uint64_t tick, Traffic traffic) {
  const std::uint64_t offset = tick - std::min(tick, first_tick_);
  while (offset / ticks_per_bucket_ >= max_buckets) widen_buckets();
  series_[key].add(offset / ticks_per_bucket_, traffic);
}

Json Bandwidth::describe(const std::function<std::string(std::uint64_t key)>& name_of) const {
  std::vector<std::pair<std::uint64_t, const Series*>> ranking;
  ranking.reserve(series_.size());
  for (const auto& [key, series] : series_) ranking.emplace_back(key, &series);
  std::ranges::sort(ranking, std::greater{},
                    [](const auto& entry) { return std::pair(entry.second->total, ~entry.first); });

  // A player who reconnects is a new client with the same name.
  std::set<std::string> names;
  const auto unique = [&names](const std::string& name, std::uint64_t key) {
    return names.insert(name).second ? name : name + " (" + std::to_string(key) + ")";
  };
  Json list = Json::array();
  Series rest;
  for (const auto& [key, series] : ranking) {
    if (list.size() < max_named_series) {
      list.push_back(series->describe(unique(name_of(key), key)));
      continue;
    }
    for (std::size_t index = 0; index < series->buckets.size(); ++index)
      rest.add(series->first + index, series->buckets[index]);
  }
  if (ranking.size() > max_named_series)
    list.push_back(rest.describe(std::to_string(ranking.size() - max_named_series) + " more"));
  return {{"firstTick", first_tick_}, {"ticksPerBucket", ticks_per_bucket_}, {"series", std::move(list)}};
}

void Bandwidth::widen_buckets() {
  ticks_per_bucket_ *= 2;
  for (auto& [key, series] : series_) {
    const Series narrow = std::exchange(series, {});
    for (std::size_t index = 0; index < narrow.buckets.size(); ++index)
      series.add((narrow.first + index) / 2, narrow.buckets[index]);
  }
}

void Bandwidth::Series::add(std::size_t bucket, Traffic traffic) {
  if (buckets.empty()) first = bucket;
  if (bucket < first) buckets.insert(buckets.begin(), std::exchange(first, bucket) - bucket, Traffic{});
  buckets.resize(std::max(buckets.size(), bucket - first + 1));
  buckets[bucket - first] += traffic;
  total += traffic.bytes_sent + traffic.bytes_received;
}

Json Bandwidth::Series::describe(const std::string& name) const {
  Json sent = Json::array();
  Json received = Json::array();
  for (const Traffic& bucket : buckets) {
    sent.push_back(bucket.bytes_sent);
    received.push_back(bucket.bytes_received);
  }
  return {{"name", name}, {"firstBucket", first}, {"sent", std::move(sent)}, {"received", std::move(received)}};
}

}  // namespace mayfly::tool
