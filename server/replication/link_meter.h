#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <utility>

#include "base/link.h"
#include "base/median.h"
#include "mayfly/link_stats.h"

namespace mayfly::detail {

/// Smooths the samples of one client's link.
class LinkMeter {
 public:
  [[nodiscard]] const LinkStats& stats() const { return stats_; }
  /// For a re-run, which has the recorded figures and no link.
  void set(const LinkStats& stats) { stats_ = stats; }

  void add(Duration round_trip, PacketCounts packets) {
    if (!latest_) {
      latest_ = {round_trip, round_trip, round_trip};
      stats_.round_trip = round_trip;
    }
    // The median filters out an echo that was delayed by one stall.
    auto& [oldest, middle, newest] = *latest_ = {(*latest_)[1], (*latest_)[2], round_trip};
    const Duration usual = median_of(oldest, middle, newest);
    const Duration deviation = std::min(std::chrono::abs(round_trip - stats_.round_trip), usual);
    stats_.jitter += (deviation - stats_.jitter) / 8;
    stats_.round_trip += (usual - stats_.round_trip) / 4;

    // The counts start again on a resumed link.
    const PacketCounts before = std::exchange(packets_, packets);
    if (packets.sent < before.sent || packets.lost < before.lost) return;
    constexpr double kept = 0.97;
    sent_ = kept * sent_ + static_cast<double>(packets.sent - before.sent);
    lost_ = kept * lost_ + static_cast<double>(packets.lost - before.lost);
    stats_.loss = sent_ > 0 ? std::min(lost_ / sent_, 1.0) : 0;
  }

 private:
  LinkStats stats_;
  std::optional<std::array<Duration, 3>> latest_;
  PacketCounts packets_;
  double sent_ = 0;
  double lost_ = 0;
};

}  // namespace mayfly::detail
