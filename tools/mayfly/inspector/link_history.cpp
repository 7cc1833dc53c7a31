#include "link_history.h"

#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

namespace mayfly::tool {

using detail::Json;

void LinkHistory::add_round_trips(const capture::Record& record, std::uint64_t tick) {
  const auto note = [&](std::uint64_t client, std::int64_t nanoseconds) {
    add(client, tick, {.round_trip_ms = static_cast<double>(nanoseconds) / 1e6});
  };
  for (const capture::ClientTick& news : record.server_tick().clients()) {
    if (news.has_round_trip()) note(news.client(), news.round_trip());
  }
  if (record.frame_start().round_trip() != 0) note(recording_client, record.frame_start().round_trip());
}

Json LinkHistory::describe(const Recording& recording, std::uint64_t chosen) const {
  const Ranking ranking = ranked([chosen](std::uint64_t client, const LinkSample& total) {
    return std::tuple(client == chosen, total.corrections, std::fmax(total.round_trip_ms, 0));
  });
  SeriesNames names;
  Json list = Json::array();
  for (const auto& [client, series] : ranking) {
    if (list.size() == max_named_series) break;
    Json round_trips = Json::array();
    Json corrections = Json::array();
    for (const LinkSample& bucket : series->buckets) {
      round_trips.push_back(std::isnan(bucket.round_trip_ms) ? Json() : Json(bucket.round_trip_ms));
      corrections.push_back(bucket.corrections);
    }
    list.push_back({{"client", client},
                    {"name", names.unique(recording.name_of(client), client)},
                    {"firstBucket", series->first},
                    {"roundTrips", std::move(round_trips)},
                    {"corrections", std::move(corrections)}});
  }
  return {{"firstTick", first_tick()},
          {"ticksPerBucket", ticks_per_bucket()},
          {"hasRoundTrips", recording.is_clients() || recording.file().header().lists_outdated_rows()},
          {"hasCorrections", recording.input_types().counts_corrections()},
          {"total", ranking.size()},
          {"series", std::move(list)}};
}

}  // namespace mayfly::tool
