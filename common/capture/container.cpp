#include "container.h"

#include <google/protobuf/io/coded_stream.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <tuple>

#include "base/paths.h"
#include "base/printable.h"
#include "capture_error.h"

namespace mayfly::detail {
namespace {

constexpr std::uint32_t lead_magic = ZSTD_MAGIC_SKIPPABLE_START + 13;
constexpr std::uint32_t index_magic = ZSTD_MAGIC_SKIPPABLE_START + 14;
constexpr std::string_view capture_signature = "MFLYCAPT";
constexpr std::size_t word_size = 4;
constexpr std::size_t skippable_header_size = 2 * word_size;
constexpr std::size_t max_chunk_header_size = 18;

/// A zstd block takes at least four bytes, so a chunk of blocks this size stays within max_expansion.
constexpr std::size_t small_block_size = 4 * max_expansion;

std::string to_word(std::size_t number) {
  std::string word(word_size, '\0');
  std::ignore = google::protobuf::io::CodedOutputStream::WriteLittleEndian32ToArray(
      static_cast<std::uint32_t>(number), reinterpret_cast<std::uint8_t*>(word.data()));
  return word;
}

std::uint32_t from_word(std::string_view word) {
  std::uint32_t number = 0;
  std::ignore = google::protobuf::io::CodedInputStream::ReadLittleEndian32FromArray(
      reinterpret_cast<const std::uint8_t*>(word.data()), &number);
  return number;
}

/// Also checks the bit that zstd ignores, so that corruption of that bit is detected.
bool has_expected_flags(std::string_view header) {
  constexpr unsigned has_checksum = 0x04;
  constexpr unsigned unused = 0x10;
  return (static_cast<unsigned char>(header[word_size]) & (has_checksum | unused)) == has_checksum;
}

}  // namespace

std::string lead_of_any_version() {
  return to_word(lead_magic) + to_word(capture_signature.size() + word_size) + std::string(capture_signature);
}

std::string capture_lead() { return lead_of_any_version() + to_word(capture_version); }

std::string wrap_index(std::string_view chunk) {
  const std::string size = to_word(chunk.size() + word_size);
  return to_word(index_magic) + size + std::string(chunk) + size;
}

ChunkPacker::ChunkPacker() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  // Most of a capture is packed blocks, which do not compress. Level 1 takes twice as long and saves only a tenth.
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, -1);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

std::string ChunkPacker::pack(std::string_view content) {
  if (content.size() > max_chunk_content) {
    throw CaptureError(ErrorCode::LimitExceeded, "a keyframe or a tick may have at most 256 MiB");
  }
  std::string chunk = pack_in_blocks(content, content.size());
  if (content.size() > chunk.size() * max_expansion) chunk = pack_in_blocks(content, small_block_size);
  return chunk;
}

std::string ChunkPacker::pack_in_blocks(std::string_view content, std::size_t block_size) {
  ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_only);
  ZSTD_CCtx_setPledgedSrcSize(context_.get(), content.size());
  buffer_.resize(std::max(buffer_.size(), ZSTD_compressBound(content.size()) + content.size() / max_expansion));
  ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
  while (!content.empty()) {
    const std::string_view block = content.substr(0, block_size);
    ZSTD_inBuffer in{block.data(), block.size(), 0};
    content.remove_prefix(in.size);
    const std::size_t left =
        ZSTD_compressStream2(context_.get(), &out, &in, content.empty() ? ZSTD_e_end : ZSTD_e_flush);
    if (left != 0) throw CaptureError(ErrorCode::FileFailed, std::string("zstd failed: ") + ZSTD_getErrorName(left));
  }
  return buffer_.substr(0, out.pos);
}

std::string unpack(std::string_view chunk) {
  std::string content(ZSTD_getFrameContentSize(chunk.data(), chunk.size()), '\0');
  ZSTD_decompress(content.data(), content.size(), chunk.data(), chunk.size());
  return content;
}

ChunkReader::ChunkReader(const std::string& path, const std::string& name)
    : name_(name.empty() ? printable(path) : name), context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  std::error_code error;
  file_->size = std::filesystem::file_size(to_path(path), error);
  if (!error) file_->stream = open_to_read(path);
  if (!error && !file_->stream) error.assign(errno, std::generic_category());
  if (error) throw CaptureError(ErrorCode::FileFailed, "cannot read " + name_ + ": " + error.message());
  // Unbuffered, so that changes by another process are seen.
  std::setvbuf(file_->stream.get(), nullptr, _IONBF, 0);

  const std::string expected = capture_lead();
  const std::string_view lead = bytes_at(0, expected.size());
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(lead, expected).in1 - lead.begin());
  if (same == expected.size()) return;
  if (lead.empty()) throw CaptureError(ErrorCode::Malformed, name_ + " is empty, and not a Mayfly capture");
  if (same == lead.size()) throw CaptureError(ErrorCode::Malformed, name_ + " was cut short within its first bytes");
  const std::size_t version_offset = expected.size() - word_size;
  if (same < version_offset || lead.size() < expected.size()) {
    throw CaptureError(ErrorCode::Malformed,
                       name_ + " is not a Mayfly capture: the signature differs at byte " + std::to_string(same));
  }
  version_ = from_word(lead.substr(version_offset));
  if (version_ == 1) return;
  throw CaptureError(ErrorCode::Malformed, name_ + " has format version " + std::to_string(version_) + " (at byte " +
                                               std::to_string(version_offset) +
                                               "), and this Mayfly reads versions 1 to " +
                                               std::to_string(capture_version) + ": use a newer Mayfly");
}

void ChunkReader::measure() { file_->size = size_of_file(file_->stream.get()); }

std::optional<std::uint64_t> ChunkReader::read(std::uint64_t offset, std::uint64_t limit, std::string& content) {
  if (offset >= limit) return std::nullopt;
  const std::uint64_t room = limit - offset;
  const std::string_view header = bytes_at(offset, std::min<std::uint64_t>(room, max_chunk_header_size));
  if (!to_word(ZSTD_MAGICNUMBER).starts_with(header.substr(0, word_size)))
    refuse_damage(offset, "no chunk starts there");
  const std::uint64_t size = ZSTD_getFrameContentSize(header.data(), header.size());
  if (size == ZSTD_CONTENTSIZE_ERROR && room < max_chunk_header_size) return std::nullopt;
  if (size >= ZSTD_CONTENTSIZE_ERROR || !has_expected_flags(header)) refuse_damage(offset, "its header is wrong");
  if (size > max_chunk_content) refuse_damage(offset, "it claims more than the limit of 256 MiB");

  const std::uint64_t longest = ZSTD_compressBound(size) + size / max_expansion;
  const std::string_view bytes = bytes_at(offset, std::min(room, longest));
  const std::size_t packed_size = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
  if (ZSTD_getErrorCode(packed_size) == ZSTD_error_srcSize_wrong && room <= longest) return std::nullopt;
  if (ZSTD_isError(packed_size) != 0) refuse_damage(offset, ZSTD_getErrorName(packed_size));
  if (size > packed_size * max_expansion) {
    refuse_damage(offset, "it would expand over the limit of " + std::to_string(max_expansion) + " times");
  }
  content.resize(size);
  const std::size_t result = ZSTD_decompressDCtx(context_.get(), content.data(), size, bytes.data(), packed_size);
  if (ZSTD_isError(result) != 0) refuse_damage(offset, ZSTD_getErrorName(result));
  return offset + packed_size;
}

std::optional<std::uint64_t> ChunkReader::read_index(std::string& content) {
  const std::uint64_t length =
      from_word(bytes_at(size() - word_size, word_size)) + std::uint64_t{skippable_header_size};
  if (length > size() || end_of_index_at(size() - length) != size()) return std::nullopt;
  try {
    const std::uint64_t chunk_end = size() - word_size;
    if (read(size() - length + skippable_header_size, chunk_end, content) != chunk_end) return std::nullopt;
  } catch (const CaptureError& /*damage*/) {
    return std::nullopt;
  }
  return size() - length;
}

std::optional<std::uint64_t> ChunkReader::end_of_index_at(std::uint64_t offset) {
  const std::string_view header = bytes_at(offset, skippable_header_size);
  if (!to_word(index_magic).starts_with(header.substr(0, word_size))) return std::nullopt;
  return offset + skippable_header_size +
         (header.size() == skippable_header_size ? from_word(header.substr(word_size)) : 0);
}

void ChunkReader::refuse_damage(std::uint64_t offset, std::string_view cause) const {
  throw CaptureError(ErrorCode::Malformed,
                     name_ + " is damaged in the chunk at byte " + std::to_string(offset) + ": " + std::string(cause));
}

std::string_view ChunkReader::bytes_at(std::uint64_t offset, std::uint64_t count) {
  count = std::min(count, size() - std::min(offset, size()));
  if (count > buffer_.size()) buffer_.resize(count);
  if (!seek(file_->stream.get(), offset) || std::fread(buffer_.data(), 1, count, file_->stream.get()) != count) {
    throw CaptureError(ErrorCode::FileFailed, "cannot read " + name_ + " at byte " + std::to_string(offset));
  }
  return {buffer_.data(), count};
}

}  // namespace mayfly::detail
