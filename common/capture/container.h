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

// A capture is a lead, chunks, which are zstd frames, and an index; docs/capture-format.md gives the layout. All here
// throw CaptureError.
namespace mayfly::detail {

inline constexpr std::uint32_t capture_version = 1;

inline constexpr std::size_t max_chunk_content = std::size_t{256} << 20U;
/// A chunk holds at most this many times its own size, so a small file cannot ask for much memory or time.
inline constexpr std::size_t max_expansion = 128;

/// The bytes that a capture starts with.
std::string capture_lead();
/// The same, up to the version.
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

/// For a chunk that pack() has made.
std::string unpack(std::string_view chunk);

/// Copies share the open file, and must stay on one thread.
class ChunkReader {
 public:
  /// Refuses a file that does not start as a capture of a known version.
  /// Messages use `name`, or else the path.
  explicit ChunkReader(const std::string& path, const std::string& name = {});

  /// Safe to print.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t size() const { return file_->size; }
  /// Looks again how large the file is, for all copies.
  void measure();

  /// Replaces `content` with that of the chunk at `offset`, and returns where it ends; none if that is past `limit`.
  std::optional<std::uint64_t> read(std::uint64_t offset, std::uint64_t limit, std::string& content);

  /// Reads the index that the file's last bytes point to, and returns where it starts; none if it is not whole.
  std::optional<std::uint64_t> read_index(std::string& content);
  /// Where the index that starts at `offset` claims to end; none if something else starts there.
  std::optional<std::uint64_t> end_of_index_at(std::uint64_t offset);

  [[noreturn]] void refuse_damage(std::uint64_t offset, std::string_view cause) const;

 private:
  struct File {
    OpenFile stream;
    std::uint64_t size = 0;
  };

  /// Fewer at the end of the file. They are valid until the next call.
  std::string_view bytes_at(std::uint64_t offset, std::uint64_t count);

  std::string name_;
  std::shared_ptr<File> file_ = std::make_shared<File>();
  std::string buffer_;
  std::shared_ptr<ZSTD_DCtx_s> context_;
};

}  // namespace mayfly::detail
