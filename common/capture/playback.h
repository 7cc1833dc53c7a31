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
  /// The smallest width, in ticks, that splits the range into at most `parts` parts.
  [[nodiscard]] std::uint64_t part_width(std::uint64_t parts) const {
    return std::min((last - first) / parts, UINT64_MAX - 1) + 1;
  }
};

/// The range of ticks in a server's capture.
TickRange ticks_of(const capture::Index& index);

/// A position in a capture, and the recorded peer's state there. It throws CaptureError.
class Playback {
 public:
  /// Starts at the first keyframe.
  explicit Playback(CaptureReader file);
  explicit Playback(const std::string& path, Progress progress = {})
      : Playback(CaptureReader(path, std::move(progress))) {}

  [[nodiscard]] const CaptureReader& file() const { return reader_; }
  [[nodiscard]] const capture::Header& header() const { return reader_.header(); }
  [[nodiscard]] const capture::Index& index() const { return reader_.index(); }
  /// The header's schema, without the Position precision applied.
  [[nodiscard]] const std::shared_ptr<const SchemaModel>& model() const { return model_; }
  [[nodiscard]] const capture::Moment& start() const { return index().keyframes(0).moment(); }
  /// For a server's capture only.
  [[nodiscard]] TickRange ticks() const { return ticks_of(index()); }
  /// Finds a connection by name or number. If several match, returns the first that lasts until `tick`, or else the
  /// last.
  [[nodiscard]] const capture::Index::Connection& connection(std::string_view name, std::uint64_t tick = 0) const;

  [[nodiscard]] const capture::Moment& moment() const { return moment_; }
  [[nodiscard]] std::uint64_t frames_begun() const { return moment_.frame() + (is_between_frames_ ? 0 : 1); }
  [[nodiscard]] Recorded& state() { return *state_; }

  /// The record that next() will apply: never a keyframe, and null at the end. It is valid until a later one is read.
  const capture::Record* peek();
  const capture::Record* next(const ChangeHandler& handle = nullptr);
  /// Like peek(), but returns null at a tick after `tick`, at the end of a client's connection, and at damage past
  /// `tick`.
  const capture::Record* peek_up_to(std::uint64_t tick);
  const capture::Record* next_up_to(std::uint64_t tick, const ChangeHandler& handle = nullptr);

  // Each seek is clamped to the capture.

  /// Seeks to just after the last tick at or before `tick`. In a client's capture, the tick is in `connection`, and the
  /// seek continues to the end of the frame if that frame received exactly this tick.
  void seek_tick(std::uint64_t tick, std::uint64_t connection = 0);
  /// Seeks to the point at which `frame` frames have ended.
  void seek_frame(std::uint64_t frame);
  /// Seeks to the end of the first frame at or after `time`.
  void seek_time(std::int64_t time);

  /// The tick of a record that has been read and not yet applied; 0 if there is none.
  [[nodiscard]] std::uint64_t upcoming_tick() const;

  /// True if the record is a tick later than `tick`.
  [[nodiscard]] static bool is_after(const capture::Record& record, std::uint64_t tick);

 private:
  /// Loads the last keyframe that `is_before` the goal, unless playing on from the current position is no longer.
  template <class IsBefore>
  void rewind(IsBefore is_before);
  /// Reads the next record. An error's message says which ticks are still readable.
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
