#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "capture_reader.h"
#include "recorded.h"

namespace mayfly::detail {

/// Both ends are included.
struct TickRange {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  [[nodiscard]] bool contains(std::uint64_t tick) const { return first <= tick && tick <= last; }
  /// The fewest ticks in a part, for it to have no more parts than this.
  [[nodiscard]] std::uint64_t part_width(std::uint64_t parts) const {
    return std::min((last - first) / parts, UINT64_MAX - 1) + 1;
  }
};

/// Of a server's capture.
TickRange ticks_of(const capture::Index& index);

/// A place in a capture, and the recording peer's state there. It throws CaptureError.
class Playback {
 public:
  /// It stands at the first keyframe.
  explicit Playback(CaptureReader file);
  explicit Playback(const std::string& path, Progress progress = {})
      : Playback(CaptureReader(path, std::move(progress))) {}

  [[nodiscard]] const CaptureReader& file() const { return reader_; }
  [[nodiscard]] const capture::Header& header() const { return reader_.header(); }
  [[nodiscard]] const capture::Index& index() const { return reader_.index(); }
  /// The header's schema, with no precision of Position.
  [[nodiscard]] const std::shared_ptr<const SchemaModel>& model() const { return model_; }
  [[nodiscard]] const capture::Moment& start() const { return index().keyframes(0).moment(); }
  /// Of a server's capture.
  [[nodiscard]] TickRange ticks() const { return ticks_of(index()); }
  /// By name or number. Of several, it is the first that lasts until `tick`, or else the last.
  [[nodiscard]] const capture::Index::Connection& connection(std::string_view name, std::uint64_t tick = 0) const;

  [[nodiscard]] const capture::Moment& moment() const { return moment_; }
  [[nodiscard]] std::uint64_t frames_begun() const { return moment_.frame() + (is_between_frames_ ? 0 : 1); }
  [[nodiscard]] Recorded& state() { return *state_; }

  /// The record that next() will apply: never a keyframe, and null at the end. It is valid until a later one is read.
  const capture::Record* peek();
  const capture::Record* next(const ChangeHandler& handle = nullptr);
  /// The same, but null at a tick after `tick`, at the end of a client's connection, and at damage that is past `tick`.
  const capture::Record* next_up_to(std::uint64_t tick, const ChangeHandler& handle = nullptr);

  // Each of these stops at the start or the end if it is asked for more.

  /// Goes to just after the last tick up to `tick`. In a client's capture that is of the given connection, and at the
  /// end of the frame if that brought exactly this tick.
  void seek_tick(std::uint64_t tick, std::uint64_t connection = 0);
  /// Goes to where this many frames have ended.
  void seek_frame(std::uint64_t frame);
  /// Goes to the end of the first frame that is no earlier.
  void seek_time(std::int64_t time);

  /// The tick of a record that has been read and not yet applied; 0 if there is none.
  [[nodiscard]] std::uint64_t upcoming_tick() const;

  /// Whether all of these come after `tick`.
  [[nodiscard]] static bool is_after(const capture::Record& record, std::uint64_t tick);

 private:
  /// Returns to the last keyframe that `is_before` the goal, unless playing on from here is as short.
  template <class IsBefore>
  void rewind(IsBefore is_before);
  /// The next record. An error says which ticks can still be had.
  std::optional<std::string_view> read_on();
  void load(const capture::Index::Entry& keyframe);

  CaptureReader reader_;
  std::shared_ptr<const SchemaModel> model_;
  std::unique_ptr<Recorded> state_;
  capture::Moment moment_;
  bool is_between_frames_ = true;
  capture::Record record_;
  bool has_peeked_ = false;
};

}  // namespace mayfly::detail
