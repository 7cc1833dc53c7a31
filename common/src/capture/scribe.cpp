#include "capture/scribe.h"

#include <utility>

#include "capture/capture_error.h"
#include "capture/records.h"

namespace mayfly::detail {
namespace {

/// A reader holds one frame at a time.
constexpr std::size_t usual_frame_content = std::size_t{1} << 20U;

}  // namespace

Scribe::Scribe(capture::Header header, std::shared_ptr<const SchemaModel> model, Options options)
    : header_(std::move(header)), model_(std::move(model)), options_(std::move(options)) {}

template <class Work>
void Scribe::attempt(Loss loss, Work work) {
  try {
    work();
  } catch (const CaptureError& failure) {
    options_.on_failure({loss, failure.error()});
    if (loss == Loss::File) file_.reset();
  }
}

void Scribe::write(std::string_view records) {
  while (!records.empty()) {
    const std::string_view before = records;
    const std::optional<std::string_view> bytes = take_record(records);
    if (!bytes || !parse(*bytes, record_)) throw CaptureError(ErrorCode::Malformed, "a record is malformed");
    take(record_);
    if (record_.has_keyframe()) {
      write_keyframe();
      continue;
    }
    if (file_) file_->note(record_);
    content_ += before.substr(0, before.size() - records.size());
    size_since_keyframe_ += bytes->size();
    if (ends_frame(record_) && is_keyframe_due()) write_keyframe();
    if (content_.size() >= usual_frame_content) flush();
  }
}

void Scribe::flush() {
  if (content_.empty()) return;
  std::string frame = packer_.pack(content_);
  content_.clear();
  if (file_) attempt(Loss::File, [&] { file_->write(frame); });
  if (recent_.empty()) return;
  recent_.back().frames.push_back(std::move(frame));
  const std::int64_t oldest_wanted = moment_.time() - to_nanoseconds(options_.keep_last);
  while (recent_.size() > 1 && recent_[1].time <= oldest_wanted) recent_.pop_front();
}

void Scribe::open(std::shared_ptr<CaptureFile> file) {
  flush();
  file_ = std::move(file);
  attempt(Loss::File, [this] { file_->write_header(header_, packer_); });
  if (state_) write_keyframe();
}

void Scribe::close() {
  flush();
  if (file_) attempt(Loss::File, [this] { file_->finish(packer_); });
  file_.reset();
}

void Scribe::save_recent(CaptureFile& file) {
  flush();
  attempt(Loss::Save, [&] {
    file.write_header(header_, packer_);
    for (const Stretch& stretch : recent_) {
      for (const std::string& frame : stretch.frames) file.note_and_write(frame);
    }
    file.finish(packer_);
  });
}

void Scribe::take(const capture::Record& record) {
  if (record.has_keyframe()) state_ = Recorded::load(header_, model_, record.keyframe());
  if (!state_ || (!record.has_keyframe() && !state_->apply(record, nullptr))) {
    throw CaptureError(ErrorCode::Malformed, "a record does not follow from those before it");
  }
  advance(moment_, record);
}

// Keyframes of a large, quiet world would be nearly all of the file, and would save a seek next to nothing.
bool Scribe::is_keyframe_due() const {
  return moment_.time() - keyframe_time_ >= to_nanoseconds(options_.keyframe_period) &&
         size_since_keyframe_ >= keyframe_size_ / 4;
}

void Scribe::write_keyframe() {
  flush();
  capture::Record record;
  *record.mutable_keyframe()->mutable_moment() = moment_;
  state_->save(*record.mutable_keyframe());
  if (file_) file_->note(record);
  if (options_.keep_last > Duration::zero()) recent_.push_back({moment_.time()});
  append_record(content_, record);
  keyframe_time_ = moment_.time();
  keyframe_size_ = content_.size();
  size_since_keyframe_ = 0;
}

}  // namespace mayfly::detail
