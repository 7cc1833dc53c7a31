#include "capture_file.h"

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/printable.h"
#include "capture_error.h"
#include "capture_path.h"
#include "records.h"

namespace mayfly::detail {

std::string pack_header(const capture::Header& header, ChunkPacker& packer) {
  std::string content;
  // The header may come from an older capture.
  capture::Header current = header;
  current.set_version(capture_version);
  append_record(content, capture::Record::kHeader, current);
  return packer.pack(content);
}

CaptureFile::CaptureFile(const std::string& path) : name_(printable(path)) {
  ClaimedPath claimed = claim_capture_path(path);
  file_ = std::move(claimed.file);
  earlier_ = printable(claimed.earlier);
}

void CaptureFile::write_header(const capture::Header& header, ChunkPacker& packer) {
  write(capture_lead() + pack_header(header, packer));
}

void CaptureFile::write(std::string_view chunk) {
  if (std::fwrite(chunk.data(), 1, chunk.size(), file_.get()) != chunk.size() || std::fflush(file_.get()) != 0) fail();
  size_ += chunk.size();
}

void CaptureFile::note_and_write(std::string_view chunk) {
  if (!indexer_.add_chunk(unpack(chunk), size_)) throw CaptureError(ErrorCode::Malformed, "a record is malformed");
  write(chunk);
}

void CaptureFile::finish(ChunkPacker& packer) {
  std::string content;
  append_record(content, capture::Record::kIndex, indexer_.index());
  write(wrap_index(packer.pack(content)));
  if (std::fclose(file_.release()) != 0) fail();
}

void CaptureFile::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw CaptureError(ErrorCode::FileFailed, "cannot write " + name_ + ": " + cause);
}

}  // namespace mayfly::detail
