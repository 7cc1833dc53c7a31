#include "capture/capture_file.h"

#include <cerrno>
#include <system_error>

#include "capture/capture_error.h"
#include "capture/records.h"
#include "core/printable.h"

namespace mayfly::detail {

CaptureFile::CaptureFile(const std::string& path)
    : name_(printable(path)), file_(std::fopen(path.c_str(), "wb"), std::fclose) {
  if (!file_) fail();
}

void CaptureFile::write_header(const capture::Header& header, FramePacker& packer) {
  std::string content;
  append_record(content, capture::Record::kHeader, header);
  write(capture_lead() + packer.pack(content));
}

void CaptureFile::write(std::string_view frame) {
  if (std::fwrite(frame.data(), 1, frame.size(), file_.get()) != frame.size() || std::fflush(file_.get()) != 0) fail();
  size_ += frame.size();
}

void CaptureFile::note_and_write(std::string_view frame) {
  if (!indexer_.add_frame(unpack(frame), size_)) throw CaptureError(ErrorCode::Malformed, "a record is malformed");
  write(frame);
}

void CaptureFile::finish(FramePacker& packer) {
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
