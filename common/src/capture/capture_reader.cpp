#include "capture/capture_reader.h"

#include <utility>

#include "capture/indexer.h"
#include "capture/records.h"

namespace mayfly::detail {
namespace {

bool parse_only_record(std::string_view content, capture::Record& record) {
  const std::optional<std::string_view> bytes = take_record(content);
  return bytes && content.empty() && parse(*bytes, record);
}

}  // namespace

CaptureReader::CaptureReader(const std::string& path, Progress progress)
    : frames_(path), progress_(std::move(progress)) {
  read_header();
  if (!read_index()) scan();
  if (index_.keyframes().empty()) {
    if (damage_) throw CaptureError(*damage_);
    throw CaptureError(ErrorCode::Malformed, name() + " has nothing to play: it " +
                                                 (warning_.empty() ? "ends" : "was cut short") +
                                                 " before its first keyframe");
  }
  go_to(index_.keyframes(0).offset());
}

void CaptureReader::go_to(std::uint64_t frame_offset) {
  frame_offset_ = next_offset_ = frame_offset;
  position_ = content_.size();
}

std::optional<std::string_view> CaptureReader::next() {
  if (position_ == content_.size()) {
    if (next_offset_ == end_ && damage_) throw CaptureError(*damage_);
    if (next_offset_ == end_) return std::nullopt;
    frame_offset_ = next_offset_;
    const std::optional<std::uint64_t> end = frames_.read(frame_offset_, end_, content_);
    if (!end) refuse("it runs into the index");
    next_offset_ = *end;
    position_ = 0;
    if (progress_) progress_(static_cast<double>(next_offset_) / static_cast<double>(end_));
  }
  std::string_view rest = std::string_view(content_).substr(position_);
  const std::optional<std::string_view> record = take_record(rest);
  if (!record) refuse("a record has the wrong length");
  position_ = content_.size() - rest.size();
  return record;
}

void CaptureReader::read_header() {
  frame_offset_ = capture_lead().size();
  const std::optional<std::uint64_t> end = frames_.read(frame_offset_, size(), content_);
  if (!end) {
    throw CaptureError(ErrorCode::Malformed, name() + " has nothing to play: it was cut short in its header, at byte " +
                                                 std::to_string(frame_offset_));
  }
  capture::Record record;
  if (!parse_only_record(content_, record) || record.header().version() != capture_version) refuse("it is no header");
  header_ = std::move(*record.mutable_header());
  next_offset_ = *end;
}

bool CaptureReader::read_index() {
  const std::optional<std::uint64_t> offset = frames_.read_index(content_);
  capture::Record record;
  if (!offset || !parse_only_record(content_, record) || !record.has_index()) return false;
  index_ = std::move(*record.mutable_index());
  end_ = *offset;
  return true;
}

void CaptureReader::scan() {
  Indexer indexer;
  std::optional<std::uint64_t> index_end;
  end_ = next_offset_;
  try {
    while (end_ < size() && !(index_end = frames_.end_of_index_at(end_))) {
      const std::optional<std::uint64_t> end = frames_.read(end_, size(), content_);
      if (!end) break;
      if (!indexer.add_frame(content_, end_)) frames_.refuse_damage(end_, "a record is malformed");
      end_ = *end;
      if (progress_) progress_(static_cast<double>(end_) / static_cast<double>(size()));
    }
  } catch (const CaptureError& damage) {
    damage_ = damage;
  }
  index_ = indexer.index();

  const std::string place = " at byte " + std::to_string(end_);
  std::string cause = " was cut short, or is still being written: its whole frames end" + place;
  if (index_end && *index_end <= size()) cause = " has a damaged index" + place;
  if (damage_) cause = " is damaged" + place;
  warning_ = name() + cause + "; it plays up to tick " + std::to_string(index_.end().tick());
}

}  // namespace mayfly::detail
