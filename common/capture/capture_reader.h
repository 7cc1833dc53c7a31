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

/// Receives the fraction of the file that has been read, from 0 to 1.
using Progress = std::function<void(double)>;

/// A capture's records, with one chunk in memory at a time. Copies share the file and its index, and must stay on one
/// thread. It throws CaptureError.
class CaptureReader {
 public:
  /// Scans the whole file if it has no index.
  explicit CaptureReader(const std::string& path, Progress progress = {}, const std::string& name = {});

  /// Picks up data appended since the last call, for all copies of this reader. Returns true if the file has changed,
  /// which invalidates references into the index.
  bool grow();
  /// True if the file ends with neither an index nor damage.
  [[nodiscard]] bool may_grow() const { return extent_->indexer.has_value(); }
  [[nodiscard]] bool is_overwritten() const { return extent_->is_overwritten; }
  void stop_reporting_progress() { progress_ = nullptr; }

  [[nodiscard]] const std::string& name() const { return chunks_.name(); }
  [[nodiscard]] std::uint64_t size() const { return chunks_.size(); }
  [[nodiscard]] const capture::Header& header() const { return header_; }
  /// The index has at least one keyframe.
  [[nodiscard]] const capture::Index& index() const { return extent_->index; }
  /// Why the index had to be rebuilt. Empty for a complete file.
  [[nodiscard]] const std::string& warning() const { return extent_->warning; }
  /// The error that stopped the rebuild before the end of the file, if any.
  [[nodiscard]] const std::optional<CaptureError>& damage() const { return extent_->damage; }
  /// The first keyframe after that chunk, or null.
  [[nodiscard]] const capture::Index::Entry* next_keyframe() const;

  void go_to(std::uint64_t chunk_offset);
  /// Returns nothing at the end. The result is valid until the next call.
  std::optional<std::string_view> next();
  /// Throws a CaptureError that names the last record's chunk.
  [[noreturn]] void refuse(std::string_view cause) const { chunks_.refuse_damage(chunk_offset_, cause); }

 private:
  /// How much of the file can be played.
  struct Extent {
    capture::Index index;
    std::string warning;
    /// Where the chunks that can be played end, and the damage that a scan found there.
    std::uint64_t end = 0;
    std::optional<CaptureError> damage;
    /// Set while the scan can still continue.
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
  /// The last record of a file in an older format.
  std::optional<std::string> converted_;
};

}  // namespace mayfly::detail
