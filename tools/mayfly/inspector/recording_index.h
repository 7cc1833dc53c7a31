#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "bandwidth.h"
#include "item_reader.h"
#include "link_history.h"
#include "timeline_markers.h"

namespace mayfly::tool {

/// Data that needs a full pass over a recording.
class RecordingIndex {
 public:
  explicit RecordingIndex(const Recording& recording);

  /// Reads for a few milliseconds, skipping corrupt data. Returns whether there may be more.
  bool read_on();

  /// The last tick read.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  // As in ItemReader.
  [[nodiscard]] const std::string& damage() const { return reader_.damage(); }
  [[nodiscard]] const std::vector<detail::TickRange>& gaps() const { return reader_.gaps(); }

  [[nodiscard]] const TimelineMarkers& markers() const { return markers_; }
  [[nodiscard]] const Bandwidth& by_client() const { return by_client_; }
  [[nodiscard]] const Bandwidth& by_component() const { return by_component_; }
  [[nodiscard]] const LinkHistory& links() const { return links_; }
  /// Items that are not in a tick's records: marks, and the recording client's connect and disconnect.
  [[nodiscard]] std::vector<Item> out_of_band_items(std::uint64_t tick) const;

 private:
  [[nodiscard]] bool count(const capture::Record& record, const wire::Tick& received);
  void take(const DatedItem& dated);

  const Recording& recording_;
  ItemReader reader_;
  std::uint64_t tick_ = 0;
  std::multimap<std::uint64_t, Item> out_of_band_;
  TimelineMarkers markers_;
  Bandwidth by_client_;
  Bandwidth by_component_;
  LinkHistory links_;
};

}  // namespace mayfly::tool
