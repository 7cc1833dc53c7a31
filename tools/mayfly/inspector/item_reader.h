#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "item.h"

namespace mayfly::tool {

struct DatedItem {
  Item item;
  std::uint64_t tick = 0;
  /// In nanoseconds since the recording began.
  std::int64_t time = 0;
  /// A request that was already pending at a keyframe, so its time and its payload are unknown.
  bool is_inherited = false;
};

/// Reads a recording's items in order, and skips damage. It builds no world, so it runs at about the speed of zstd.
class ItemReader {
 public:
  struct Options {
    /// Reading starts at the keyframe before this tick.
    std::uint64_t first_tick = 0;
    /// As in add_items().
    std::uint64_t client = 0;
    /// Whether to read a server's events, which takes parsing its world.
    bool with_events = false;
  };
  /// Gets each record, and the tick in it that a client received. Returns false if the record is malformed.
  using Observer = std::function<bool(const capture::Record& record, const wire::Tick& received)>;

  ItemReader(const Recording& recording, Options options);

  /// Reads one record. Returns false at the end, after which a growing file may have more.
  bool next(const Observer& observe = nullptr);
  /// The items that the last record has completed. A client's are complete when their frame ends.
  [[nodiscard]] const std::vector<DatedItem>& items() const { return items_; }

  /// The tick of the keyframe at which reading started; 0 if no earlier keyframe has any of the recording.
  [[nodiscard]] std::uint64_t start() const { return start_; }
  /// The last tick read.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  /// Every item of the ticks before this one has been returned, except for marks.
  [[nodiscard]] std::uint64_t open_tick() const { return undated_.empty() ? tick_ : undated_.front().tick; }
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
  /// The first read error, or empty.
  [[nodiscard]] const std::string& damage() const { return damage_; }
  /// The ticks that corruption has made unreadable.
  [[nodiscard]] const std::vector<detail::TickRange>& gaps() const { return gaps_; }

 private:
  void take(std::string_view bytes, const Observer& observe);
  [[nodiscard]] bool add_records_items();
  void date_items(std::int64_t asked_at, std::int64_t answered_at);
  void skip_damage();

  const Recording& recording_;
  Options options_;
  detail::CaptureReader file_;
  capture::Record record_;
  wire::Tick received_;
  capture::Moment moment_;
  std::uint64_t start_ = 0;
  std::uint64_t tick_ = 0;
  std::uint64_t bytes_read_ = 0;
  bool wants_keyframe_ = true;
  bool has_ended_ = false;
  std::string damage_;
  std::vector<detail::TickRange> gaps_;
  /// A client's time is known only once its frame starts.
  std::vector<DatedItem> undated_;
  std::vector<DatedItem> items_;
};

}  // namespace mayfly::tool
