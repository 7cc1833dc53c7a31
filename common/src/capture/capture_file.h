#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "capture/container.h"
#include "capture/indexer.h"

namespace mayfly::detail {

/// The chunk that follows the lead.
std::string pack_header(const capture::Header& header, ChunkPacker& packer);

/// Throws CaptureError if `path` holds something other than a capture, which a slip in a name must not destroy.
void require_replaceable(const std::string& path);

/// A capture that is being written. It throws CaptureError, after which the file is one that was cut short.
class CaptureFile {
 public:
  /// Creates the file, or empties one that may be replaced.
  explicit CaptureFile(const std::string& path);

  void write_header(const capture::Header& header, ChunkPacker& packer);
  /// For a record that the next chunk will hold.
  void note(const capture::Record& record) { indexer_.add(record, size_); }
  /// The operating system has it when this returns, so it survives the process.
  void write(std::string_view chunk);
  /// For a chunk whose records have not been noted.
  void note_and_write(std::string_view chunk);
  /// Writes the index, and closes the file.
  void finish(ChunkPacker& packer);

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t size_ = 0;
  Indexer indexer_;
};

}  // namespace mayfly::detail
