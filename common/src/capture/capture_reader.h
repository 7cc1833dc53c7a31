#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "capture/capture_error.h"
#include "capture/container.h"
#include "mayfly/capture.pb.h"

namespace mayfly::detail {

/// Hears how far through a file the reading is, from 0 to 1.
using Progress = std::function<void(double)>;

/// A capture's records, with one frame in memory at a time. It throws CaptureError.
class CaptureReader {
 public:
  /// Scans the whole file if it has no index.
  explicit CaptureReader(const std::string& path, Progress progress = {});

  [[nodiscard]] const std::string& name() const { return frames_.name(); }
  [[nodiscard]] std::uint64_t size() const { return frames_.size(); }
  [[nodiscard]] const capture::Header& header() const { return header_; }
  /// It has at least one keyframe.
  [[nodiscard]] const capture::Index& index() const { return index_; }
  /// Why the index had to be rebuilt; empty for a whole file.
  [[nodiscard]] const std::string& warning() const { return warning_; }
  /// What stopped that scan, if it was not the end of the file.
  [[nodiscard]] const std::optional<CaptureError>& damage() const { return damage_; }
  /// Of the frame that was read last.
  [[nodiscard]] std::uint64_t frame_offset() const { return frame_offset_; }

  void go_to(std::uint64_t frame_offset);
  /// None at the end. It is valid until the next call.
  std::optional<std::string_view> next();
  /// Blames the frame that the last record came from.
  [[noreturn]] void refuse(std::string_view cause) const { frames_.refuse_damage(frame_offset_, cause); }

 private:
  void read_header();
  [[nodiscard]] bool read_index();
  void scan();

  FrameReader frames_;
  Progress progress_;
  capture::Header header_;
  capture::Index index_;
  std::string warning_;
  /// Where the frames that can be played end, and the damage that a scan found there.
  std::uint64_t end_ = 0;
  std::optional<CaptureError> damage_;

  std::uint64_t frame_offset_ = 0;
  std::uint64_t next_offset_ = 0;
  std::string content_;
  std::size_t position_ = 0;
};

}  // namespace mayfly::detail
