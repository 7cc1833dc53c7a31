#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/files.h"
#include "container.h"
#include "indexer.h"

namespace mayfly::detail {

/// The chunk that follows the lead.
std::string pack_header(const capture::Header& header, ChunkPacker& packer);

/// A capture that is being written. It throws CaptureError, after which the file is one that was cut short.
class CaptureFile {
 public:
  /// Creates the file. A capture that is there already is renamed.
  explicit CaptureFile(const std::string& path);

  /// That capture's new name, safe to print; empty if there was none.
  [[nodiscard]] const std::string& earlier() const { return earlier_; }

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
  std::string earlier_;
  OpenFile file_;
  std::uint64_t size_ = 0;
  Indexer indexer_;
};

}  // namespace mayfly::detail
