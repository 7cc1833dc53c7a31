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

/// What only a pass over all of a recording can tell. It follows no world, and so reads about as fast as zstd.
class RecordingIndex {
 public:
  explicit RecordingIndex(const Recording& recording);

  /// Reads a few milliseconds' worth, and returns whether there may be more. It goes round damage.
  bool read_on();

  /// How far it has got.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  /// The first that it has met; empty if none.
  [[nodiscard]] const std::string& damage() const { return damage_; }
  /// The ticks that damage has made unreadable.
  [[nodiscard]] const std::vector<detail::TickRange>& gaps() const { return gaps_; }

  [[nodiscard]] const TimelineMarkers& markers() const { return markers_; }
  [[nodiscard]] const RequestLog& requests() const { return requests_; }
  [[nodiscard]] const Bandwidth& by_client() const { return by_client_; }
  [[nodiscard]] const Bandwidth& by_component() const { return by_component_; }
  /// Marks, and a client's own coming and going, which belong to no tick's records.
  [[nodiscard]] std::vector<Item> asides_of(std::uint64_t tick) const;

 private:
  void take(std::string_view bytes);
  void take_aside(const capture::Record& record);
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

  /// With their ticks. A client's time is known only once its frame starts.
  std::vector<std::pair<std::uint64_t, Item>> undated_;
  std::multimap<std::uint64_t, Item> asides_;
  TimelineMarkers markers_;
  RequestLog requests_;
  Bandwidth by_client_;
  Bandwidth by_component_;
};

}  // namespace mayfly::tool
