#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "mayfly/debug.h"
#include "painter.h"

namespace mayfly::detail {

/// The debug overlay's panel of graphs.
class DebugGraphs {
 public:
  /// `clock` is null on a server.
  DebugGraphs(const Peer& peer, const ServerClock* clock, Renderer& renderer)
      : peer_(peer), clock_(clock), painter_(renderer), traffic_(peer.traffic()) {}

  void note(const SystemTimed& timed) { spent_[timed.system.options().name] += timed.time; }
  void draw(Seconds dt);

 private:
  struct Series {
    const char* name;
    const char* unit;
    Color color;
    std::deque<double> values{};

    void add(double value);
  };

  void take_sample();
  /// Draws at `at`, then moves `at` below the graph.
  void draw_series(const Series& series, Vec2& at);

  const Peer& peer_;
  const ServerClock* clock_;
  Painter painter_;

  // Since the last sample.
  Seconds elapsed_{};
  Traffic traffic_;
  std::map<std::string, Duration> spent_;

  Series round_trip_{"round trip", "ms", rgb(0xFFD740)};
  Series delay_{"buffer", "ms", rgb(0xFFAB40)};
  Series received_{"in", "kB/s", rgb(0x4FC3F7)};
  Series sent_{"out", "kB/s", rgb(0x69F0AE)};
  Series systems_{"systems", "ms/s", rgb(0xFF80AB)};
  /// Milliseconds per second for each system, highest first.
  std::vector<std::pair<double, std::string>> costliest_;
};

}  // namespace mayfly::detail
