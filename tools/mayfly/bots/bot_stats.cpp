#include "bot_stats.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ratio>

#include "json/json.h"

namespace mayfly::tool {
namespace {

using Tenths = std::chrono::duration<std::int64_t, std::ratio<1, 10'000>>;

double per_bot_second(std::uint64_t bytes, const BotStats& stats) {
  return stats.time_connected > Seconds::zero() ? static_cast<double>(bytes) / stats.time_connected.count() : 0;
}

std::uint64_t bytes_to_join(const BotStats& stats) {
  return stats.join_bytes / std::max<std::uint64_t>(stats.join_times.count(), 1);
}

}  // namespace

void Histogram::add(Duration duration) {
  ++counts_[std::chrono::ceil<Tenths>(duration).count()];
  ++count_;
}

double Histogram::milliseconds_at(double fraction) const {
  double left = std::ceil(fraction * static_cast<double>(count_));
  for (const auto& [tenths, count] : counts_) {
    left -= static_cast<double>(count);
    if (left <= 0) return static_cast<double>(tenths) / 10;
  }
  return 0;
}

std::string to_table(const BotStats& stats) {
  const auto spread = [](const Histogram& times) {
    if (times.count() == 0) return std::string("none measured");
    return fmt::format("p50 {:.1f} ms, p99 {:.1f} ms, max {:.1f} ms", times.milliseconds_at(0.5),
                       times.milliseconds_at(0.99), times.milliseconds_at(1));
  };
  std::string text = fmt::format("joined      {} of {}\n", stats.join_times.count(), stats.started);
  if (stats.join_times.count() != 0) {
    text += fmt::format("join time   {}\n", spread(stats.join_times));
    text += fmt::format("join size   {} bytes a bot\n", bytes_to_join(stats));
    text += fmt::format("round trip  {}\n", spread(stats.round_trips));
    text += fmt::format("received    {:.0f} bytes a second a bot\n", per_bot_second(stats.bytes_received, stats));
    text += fmt::format("sent        {:.0f} bytes a second a bot\n", per_bot_second(stats.bytes_sent, stats));
  }
  for (const auto& [cause, count] : stats.failures) text += fmt::format("failed      {}: {}\n", count, cause);
  return text;
}

std::string to_json_line(const BotStats& stats) {
  using detail::Json;
  const auto decimal = [](double value) { return detail::verbatim_number(fmt::format("{:.1f}", value)); };
  const auto spread = [&](const Histogram& times) -> Json {
    if (times.count() == 0) return nullptr;
    return {{"p50", decimal(times.milliseconds_at(0.5))},
            {"p99", decimal(times.milliseconds_at(0.99))},
            {"max", decimal(times.milliseconds_at(1))}};
  };
  const Json line{{"bots", stats.started},
                  {"joined", stats.join_times.count()},
                  {"join_ms", spread(stats.join_times)},
                  {"join_bytes_per_bot", bytes_to_join(stats)},
                  {"round_trip_ms", spread(stats.round_trips)},
                  {"bytes_received_per_bot_second", decimal(per_bot_second(stats.bytes_received, stats))},
                  {"bytes_sent_per_bot_second", decimal(per_bot_second(stats.bytes_sent, stats))},
                  {"failures", stats.failures}};
  return detail::to_text(line) + '\n';
}

}  // namespace mayfly::tool
