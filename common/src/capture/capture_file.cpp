#include "capture/capture_file.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "capture/capture_error.h"
#include "capture/records.h"
#include "core/printable.h"

namespace mayfly::detail {

std::string pack_header(const capture::Header& header, ChunkPacker& packer) {
  std::string content;
  append_record(content, capture::Record::kHeader, header);
  return packer.pack(content);
}

void require_replaceable(const std::string& path) {
  // Reading a pipe or a device would take from it.
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return;
  const std::string lead = lead_of_any_version();
  std::string start(lead.size(), '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  if (lead.starts_with(start)) return;
  throw CaptureError(ErrorCode::FileFailed,
                     "cannot write " + printable(path) + ": it exists and is not a capture, so it is left as it is");
}

CaptureFile::CaptureFile(const std::string& path) : name_(printable(path)), file_(nullptr, std::fclose) {
  require_replaceable(path);
  file_.reset(std::fopen(path.c_str(), "wb"));
  if (!file_) fail();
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
