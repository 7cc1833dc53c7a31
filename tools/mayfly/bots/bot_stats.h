#pragma once

#include "mayfly/core/time.h"

#include <cstdint>
#include <map>
#include <string>

namespace mayfly::tool {

/// Counts durations in 0.1 ms buckets, rounding up, so that memory does not grow with the number of samples.
class Histogram {
 public:
  void add(Duration duration);
  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// The percentile at `fraction`, or 0 if there are no samples.
  [[nodiscard]] double milliseconds_at(double fraction) const;

 private:
  std::map<std::int64_t, std::uint64_t> counts_;
  std::uint64_t count_ = 0;
};

/// Totals over all bots.
struct BotStats {
  std::uint64_t started = 0;
  Histogram join_times;
  std::uint64_t join_bytes = 0;

  // The rest cover only bots that joined.
  Histogram round_trips;
  std::uint64_t bytes_received = 0;
  std::uint64_t bytes_sent = 0;
  Seconds time_connected{};

  /// The number of bots refused or disconnected, by cause.
  std::map<std::string, std::uint64_t> failures;
};

std::string to_table(const BotStats& stats);
std::string to_json_line(const BotStats& stats);

}  // namespace mayfly::tool
