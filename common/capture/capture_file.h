#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/files.h"
#include "container.h"
#include "indexer.h"

namespace mayfly::detail {

/// Returns the header chunk, which follows capture_lead().
std::string pack_header(const capture::Header& header, ChunkPacker& packer);

/// A capture file that is being written. It throws CaptureError on failure, which leaves a truncated capture.
class CaptureFile {
 public:
  /// Creates the file. An existing capture at that path is renamed.
  explicit CaptureFile(const std::string& path);

  /// The new name of the existing capture, safe to print. Empty if there was none.
  [[nodiscard]] const std::string& earlier() const { return earlier_; }

  void write_header(const capture::Header& header, ChunkPacker& packer);
  /// Adds to the index a record that the next chunk will hold.
  void note(const capture::Record& record) { indexer_.add(record, size_); }
  /// Flushes the chunk to the operating system, so that it survives a crash of the process.
  void write(std::string_view chunk);
  /// For a chunk whose records were not passed to note().
  void note_and_write(std::string_view chunk);
  /// Writes the index, and closes the file.
  void finish(ChunkPacker& packer);

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::string earlier_;
  OpenFile file_;
  std::uint64_t size_ = 0;
  Indexer indexer_;
};

}  // namespace mayfly::detail
