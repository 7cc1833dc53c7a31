#include "capture_writer.h"

#include <utility>

#include "capture_error.h"
#include "records.h"

namespace mayfly::detail {
namespace {

/// Kept small, since a reader holds a whole chunk in memory.
constexpr std::size_t usual_chunk_content = std::size_t{1} << 20U;
/// Bounds the time that catch_up() takes.
constexpr std::size_t max_unapplied_bytes = std::size_t{16} << 20U;

void parse_next(std::string_view& records, capture::Record& record) {
  const std::optional<std::string_view> bytes = take_record(records);
  if (!bytes || !parse(*bytes, record)) throw CaptureError(ErrorCode::Malformed, "a record is malformed");
}

bool offer(const std::string& chunk, const std::weak_ptr<ChunkFeed>& feed) {
  const std::shared_ptr<ChunkFeed> taker = feed.lock();
  if (taker) taker->push(chunk);
  return taker != nullptr;
}

}  // namespace

CaptureWriter::CaptureWriter(capture::Header header, std::shared_ptr<const SchemaModel> model, Options options)
    : header_(std::move(header)), model_(std::move(model)), options_(std::move(options)) {}

template <class Work>
void CaptureWriter::attempt(Loss loss, Work work) {
  try {
    work();
  } catch (const CaptureError& failure) {
    options_.on_failure({loss, failure.error()});
    if (loss == Loss::File) file_.reset();
  }
}

void CaptureWriter::write(std::string_view records) {
  while (!records.empty()) {
    const std::string_view before = records;
    parse_next(records, record_);
    record_.has_keyframe() ? take_keyframe() : take(before.substr(0, before.size() - records.size()));
  }
}

void CaptureWriter::flush() {
  if (content_.empty()) return;
  std::string chunk = packer_.pack(content_);
  if (!state_) {
    unapplied_chunks_.push_back(chunk);
    unapplied_bytes_ += content_.size();
  }
  content_.clear();
  if (file_) attempt(Loss::File, [&] { file_->write(chunk); });
  std::erase_if(feeds_, [&chunk](const std::weak_ptr<ChunkFeed>& feed) { return !offer(chunk, feed); });
  if (recent_.empty()) return;
  recent_.back().chunks.push_back(std::move(chunk));
  const std::int64_t oldest_wanted = moment_.time() - to_nanoseconds(options_.keep_last);
  while (recent_.size() > 1 && recent_[1].time <= oldest_wanted) recent_.pop_front();
}

void CaptureWriter::open(std::shared_ptr<CaptureFile> file) {
  flush();
  file_ = std::move(file);
  attempt(Loss::File, [this] { file_->write_header(header_, packer_); });
  if (has_begun_) make_keyframe();
}

void CaptureWriter::close() {
  flush();
  if (file_) attempt(Loss::File, [this] { file_->finish(packer_); });
  file_.reset();
}

void CaptureWriter::save_recent(CaptureFile& file) {
  flush();
  attempt(Loss::Save, [&] {
    file.write_header(header_, packer_);
    for (const Segment& stretch : recent_) {
      for (const std::string& chunk : stretch.chunks) file.note_and_write(chunk);
    }
    file.finish(packer_);
  });
}

void CaptureWriter::subscribe(const std::weak_ptr<ChunkFeed>& feed) {
  flush();
  if (!offer(pack_header(header_, packer_), feed)) return;
  feeds_.push_back(feed);
  if (has_begun_) make_keyframe();
}

void CaptureWriter::take_keyframe() {
  if (!std::exchange(has_begun_, true)) moment_ = record_.keyframe().moment();
  flush();
  state_.reset();
  unapplied_chunks_.clear();
  unapplied_bytes_ = 0;
  write_keyframe(record_);
}

void CaptureWriter::take(std::string_view encoded) {
  // A keyframe was due and another record came instead, so make one.
  if (is_keyframe_due_) make_keyframe();
  if (unapplied_bytes_ > max_unapplied_bytes) catch_up();
  if (state_) follow(record_);
  advance(moment_, record_);
  if (file_) file_->note(record_);
  content_ += encoded;
  pace_.note_records(encoded.size());
  is_keyframe_due_ = ends_frame(record_) && pace_.is_due(moment_.time());
  if (content_.size() >= usual_chunk_content) flush();
}

void CaptureWriter::follow(const capture::Record& record) {
  if (record.has_keyframe()) state_ = Recorded::load(header_, model_, record.keyframe());
  if (!state_ || (!record.has_keyframe() && !state_->apply(record, nullptr))) {
    throw CaptureError(ErrorCode::Malformed, "a record does not follow from those before it");
  }
}

void CaptureWriter::catch_up() {
  flush();
  capture::Record record;
  for (const std::string& chunk : std::exchange(unapplied_chunks_, {})) {
    const std::string content = unpack(chunk);
    for (std::string_view rest = content; !rest.empty();) {
      parse_next(rest, record);
      follow(record);
    }
  }
  unapplied_bytes_ = 0;
}

void CaptureWriter::make_keyframe() {
  catch_up();
  capture::Record record;
  state_->save(*record.mutable_keyframe());
  write_keyframe(record);
}

void CaptureWriter::write_keyframe(capture::Record& record) {
  *record.mutable_keyframe()->mutable_moment() = moment_;
  if (file_) file_->note(record);
  if (options_.keep_last > Duration::zero()) recent_.push_back({moment_.time()});
  append_record(content_, record);
  pace_.note_keyframe(moment_.time(), content_.size());
  is_keyframe_due_ = false;
}

}  // namespace mayfly::detail
