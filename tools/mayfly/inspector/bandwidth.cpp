#include "bandwidth.h"

#include <nlohmann/json.hpp>
#include <utility>

namespace mayfly::tool {

using detail::Json;

namespace {

Json describe_series(const Bandwidth::Series& series, const std::string& name) {
  Json sent = Json::array();
  Json received = Json::array();
  for (const TrafficSum& bucket : series.buckets) {
    sent.push_back(bucket.bytes_sent);
    received.push_back(bucket.bytes_received);
  }
  return {{"name", name}, {"firstBucket", series.first}, {"sent", std::move(sent)}, {"received", std::move(received)}};
}

}  // namespace

Json Bandwidth::describe(const std::function<std::string(std::uint64_t key)>& name_of) const {
  const Ranking ranking =
      ranked([](std::uint64_t /*key*/, TrafficSum total) { return total.bytes_sent + total.bytes_received; });
  SeriesNames names;
  Json list = Json::array();
  Series rest;
  for (const auto& [key, series] : ranking) {
    if (list.size() < max_named_series) {
      list.push_back(describe_series(*series, names.unique(name_of(key), key)));
      continue;
    }
    for (std::size_t index = 0; index < series->buckets.size(); ++index)
      rest.add(series->first + index, series->buckets[index]);
  }
  if (ranking.size() > max_named_series)
    list.push_back(describe_series(rest, std::to_string(ranking.size() - max_named_series) + " more"));
  return {{"firstTick", first_tick()}, {"ticksPerBucket", ticks_per_bucket()}, {"series", std::move(list)}};
}

}  // namespace mayfly::tool
