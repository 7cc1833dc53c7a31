#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "capture_error.h"
#include "container.h"
#include "indexer.h"
#include "mayfly/capture.pb.h"

namespace mayfly::detail {

/// Hears how far through a file the reading is, from 0 to 1.
using Progress = std::function<void(double)>;

/// A capture's records, with one chunk in memory at a time. Copies share the file and its index, and must stay on one
/// thread. It throws CaptureError.
class CaptureReader {
 public:
  /// Scans the whole file if it has no index.
  explicit CaptureReader(const std::string& path, Progress progress = {}, const std::string& name = {});

  /// Takes in, for all copies, what has been written since. It returns whether the file has changed, in which case
  /// references into the index are no longer valid.
  bool grow();
  /// Whether it has neither an index nor damage at its end.
  [[nodiscard]] bool may_grow() const { return extent_->indexer.has_value(); }
  [[nodiscard]] bool is_overwritten() const { return extent_->is_overwritten; }
  void stop_reporting_progress() { progress_ = nullptr; }

  [[nodiscard]] const std::string& name() const { return chunks_.name(); }
  [[nodiscard]] std::uint64_t size() const { return chunks_.size(); }
  [[nodiscard]] const capture::Header& header() const { return header_; }
  /// It has at least one keyframe.
  [[nodiscard]] const capture::Index& index() const { return extent_->index; }
  /// Why the index had to be rebuilt; empty for a whole file.
  [[nodiscard]] const std::string& warning() const { return extent_->warning; }
  /// What stopped that scan, if it was not the end of the file.
  [[nodiscard]] const std::optional<CaptureError>& damage() const { return extent_->damage; }
  /// Of the chunk that was read last.
  [[nodiscard]] std::uint64_t chunk_offset() const { return chunk_offset_; }
  /// The first after that chunk; null if there is none.
  [[nodiscard]] const capture::Index::Entry* next_keyframe() const;

  void go_to(std::uint64_t chunk_offset);
  /// None at the end. It is valid until the next call.
  std::optional<std::string_view> next();
  /// Blames the chunk that the last record came from.
  [[noreturn]] void refuse(std::string_view cause) const { chunks_.refuse_damage(chunk_offset_, cause); }

 private:
  /// How much of the file can be played.
  struct Extent {
    capture::Index index;
    std::string warning;
    /// Where the chunks that can be played end, and the damage that a scan found there.
    std::uint64_t end = 0;
    std::optional<CaptureError> damage;
    /// That of a scan which can go on.
    std::optional<Indexer> indexer;
    bool is_overwritten = false;
  };

  void read_header();
  [[nodiscard]] bool has_same_header();
  [[nodiscard]] bool read_index();
  void scan();

  ChunkReader chunks_;
  Progress progress_;
  capture::Header header_;
  std::shared_ptr<Extent> extent_ = std::make_shared<Extent>();

  std::uint64_t chunk_offset_ = 0;
  std::uint64_t next_offset_ = 0;
  std::string content_;
  std::size_t position_ = 0;
};

}  // namespace mayfly::detail
