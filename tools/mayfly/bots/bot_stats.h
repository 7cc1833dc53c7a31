#pragma once

#include "mayfly/core/time.h"

#include <cstdint>
#include <map>
#include <string>

namespace mayfly::tool {

/// Durations, rounded up to 0.1 ms, so that a long run takes no more memory than a short one.
class Histogram {
 public:
  void add(Duration duration);
  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// The least that this fraction of them do not exceed; 0 if there are none.
  [[nodiscard]] double milliseconds_at(double fraction) const;

 private:
  std::map<std::int64_t, std::uint64_t> counts_;
  std::uint64_t count_ = 0;
};

/// What all bots have seen.
struct BotStats {
  std::uint64_t started = 0;
  Histogram join_times;
  std::uint64_t join_bytes = 0;

  // These are of bots that have joined.
  Histogram round_trips;
  std::uint64_t bytes_received = 0;
  std::uint64_t bytes_sent = 0;
  Seconds time_connected{};

  /// How many bots each cause has turned away or disconnected.
  std::map<std::string, std::uint64_t> failures;
};

std::string to_table(const BotStats& stats);
std::string to_json_line(const BotStats& stats);

}  // namespace mayfly::tool
