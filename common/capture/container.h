#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

// A capture consists of a lead, chunks (zstd frames) and an index; docs/capture-format.md gives the layout. These
// functions throw CaptureError.
namespace mayfly::detail {

inline constexpr std::uint32_t capture_version = 2;

inline constexpr std::size_t max_chunk_content = std::size_t{256} << 20U;
/// The limit on a chunk's compression ratio, so that a small file cannot demand much memory or time.
inline constexpr std::size_t max_expansion = 128;

/// The bytes that a capture starts with.
std::string capture_lead();
/// The lead without its version.
std::string lead_of_any_version();
/// Wraps a chunk in the skippable zstd frame that ends a capture.
std::string wrap_index(std::string_view chunk);

class ChunkPacker {
 public:
  ChunkPacker();

  std::string pack(std::string_view content);

 private:
  std::string pack_in_blocks(std::string_view content, std::size_t block_size);

  std::shared_ptr<ZSTD_CCtx_s> context_;
  std::string buffer_;
};

/// Only for trusted chunks from ChunkPacker::pack().
std::string unpack(std::string_view chunk);

/// Copies share the open file, and must stay on one thread.
class ChunkReader {
 public:
  /// Refuses a file that does not start as a capture of a known version.
  /// Messages use `name`, or else the path.
  explicit ChunkReader(const std::string& path, const std::string& name = {});

  /// Safe to print.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// The format's version, from the lead.
  [[nodiscard]] std::uint32_t version() const { return version_; }
  [[nodiscard]] std::uint64_t size() const { return file_->size; }
  /// Updates size(), for all copies of this reader.
  void measure();

  /// Decompresses the chunk at `offset` into `content`. Returns the chunk's end, or nothing if that is past `limit`.
  std::optional<std::uint64_t> read(std::uint64_t offset, std::uint64_t limit, std::string& content);

  /// Reads the index that the file's last bytes point to. Returns its offset, or nothing if it is missing or damaged.
  std::optional<std::uint64_t> read_index(std::string& content);
  /// The declared end of the index at `offset`, or nothing if no index starts there.
  std::optional<std::uint64_t> end_of_index_at(std::uint64_t offset);

  [[noreturn]] void refuse_damage(std::uint64_t offset, std::string_view cause) const;

 private:
  struct File {
    OpenFile stream;
    std::uint64_t size = 0;
  };

  /// Returns fewer bytes at the end of the file. The result is valid until the next call.
  std::string_view bytes_at(std::uint64_t offset, std::uint64_t count);

  std::string name_;
  std::uint32_t version_ = capture_version;
  std::shared_ptr<File> file_ = std::make_shared<File>();
  std::string buffer_;
  std::shared_ptr<ZSTD_DCtx_s> context_;
};

}  // namespace mayfly::detail
