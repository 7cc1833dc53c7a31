#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "bandwidth.h"
#include "recording.h"
#include "request_log.h"
#include "timeline_markers.h"

namespace mayfly::tool {

/// Data that needs a full pass over a recording. The pass builds no world, so it runs at about the speed of zstd.
class RecordingIndex {
 public:
  explicit RecordingIndex(const Recording& recording);

  /// Reads for a few milliseconds, skipping corrupt data. Returns whether there may be more.
  bool read_on();

  /// The last tick read.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  /// The first read error, or empty.
  [[nodiscard]] const std::string& damage() const { return damage_; }
  /// The ticks that corruption has made unreadable.
  [[nodiscard]] const std::vector<detail::TickRange>& gaps() const { return gaps_; }

  [[nodiscard]] const TimelineMarkers& markers() const { return markers_; }
  [[nodiscard]] const RequestLog& requests() const { return requests_; }
  [[nodiscard]] const Bandwidth& by_client() const { return by_client_; }
  [[nodiscard]] const Bandwidth& by_component() const { return by_component_; }
  /// Items that are not in a tick's records: marks, and the recording client's connect and disconnect.
  [[nodiscard]] std::vector<Item> out_of_band_items(std::uint64_t tick) const;

 private:
  void take(std::string_view bytes);
  void take_out_of_band(const capture::Record& record);
  void inherit_calls(const capture::Keyframe& keyframe);
  void date_items(std::int64_t asked_at, std::int64_t answered_at);
  void skip_damage();

  const Recording& recording_;
  detail::CaptureReader file_;
  capture::Record record_;
  wire::Tick received_;
  capture::Moment moment_;
  std::uint64_t tick_ = 0;
  bool wants_keyframe_ = true;
  bool has_ended_ = false;
  std::string damage_;
  std::vector<detail::TickRange> gaps_;

  /// Items that await a timestamp, with their ticks. A client's time is known only once its frame starts.
  std::vector<std::pair<std::uint64_t, Item>> undated_;
  std::multimap<std::uint64_t, Item> out_of_band_;
  TimelineMarkers markers_;
  RequestLog requests_;
  Bandwidth by_client_;
  Bandwidth by_component_;
};

}  // namespace mayfly::tool
