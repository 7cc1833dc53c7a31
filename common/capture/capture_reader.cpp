#include "capture_reader.h"

#include <algorithm>
#include <utility>

#include "format_1/convert.h"
#include "records.h"

namespace mayfly::detail {
namespace {

bool parse_only_record(std::string_view content, capture::Record& record) {
  const std::optional<std::string_view> bytes = take_record(content);
  return bytes && content.empty() && parse(*bytes, record);
}

}  // namespace

CaptureReader::CaptureReader(const std::string& path, Progress progress, const std::string& name)
    : chunks_(path, name), progress_(std::move(progress)) {
  read_header();
  extent_->end = next_offset_;
  extent_->indexer.emplace();
  if (!read_index()) scan();
  if (index().keyframes().empty()) {
    if (damage()) throw CaptureError(*damage());
    throw CaptureError(ErrorCode::Malformed, this->name() + " has nothing to play: it " +
                                                 (warning().empty() ? "ends" : "was cut short") +
                                                 " before its first keyframe");
  }
  go_to(index().keyframes(0).offset());
}

bool CaptureReader::grow() {
  const std::uint64_t old_size = size();
  chunks_.measure();
  if (size() == old_size) return false;
  if (may_grow() && size() > old_size && has_same_header()) {
    if (!read_index()) scan();
  } else {
    extent_->indexer.reset();
    extent_->warning = name() + " has been overwritten since it was opened";
    extent_->is_overwritten = true;
  }
  return true;
}

bool CaptureReader::has_same_header() {
  std::string content;
  capture::Record record;
  try {
    return chunks_.read(capture_lead().size(), size(), content) && parse_only_record(content, record) &&
           record.header().SerializeAsString() == header_.SerializeAsString();
  } catch (const CaptureError& /*damage*/) {
    return false;
  }
}

const capture::Index::Entry* CaptureReader::next_keyframe() const {
  const auto later = std::ranges::find_if(
      index().keyframes(), [this](const capture::Index::Entry& entry) { return entry.offset() > chunk_offset_; });
  return later != index().keyframes().end() ? &*later : nullptr;
}

void CaptureReader::go_to(std::uint64_t chunk_offset) {
  chunk_offset_ = next_offset_ = chunk_offset;
  position_ = content_.size();
}

std::optional<std::string_view> CaptureReader::next() {
  if (position_ == content_.size()) {
    if (extent_->is_overwritten) throw CaptureError(ErrorCode::FileFailed, warning());
    const std::uint64_t limit = extent_->end;
    if (next_offset_ == limit && damage()) throw CaptureError(*damage());
    if (next_offset_ == limit) return std::nullopt;
    chunk_offset_ = next_offset_;
    // Leave `content_` empty if the read throws, so that the next call fails again and a partial chunk is never played.
    std::string content = std::exchange(content_, {});
    position_ = 0;
    const std::optional<std::uint64_t> end = chunks_.read(chunk_offset_, limit, content);
    if (!end) refuse("it runs into the index");
    content_ = std::move(content);
    next_offset_ = *end;
    if (progress_) progress_(static_cast<double>(next_offset_) / static_cast<double>(limit));
  }
  std::string_view rest = std::string_view(content_).substr(position_);
  const std::optional<std::string_view> record = take_record(rest);
  if (!record) refuse("a record has the wrong length");
  position_ = content_.size() - rest.size();
  if (chunks_.version() == capture_version || is_keyframe(*record)) return record;
  converted_ = format_1::convert_record(*record);
  if (!converted_) refuse("a record is malformed");
  return *converted_;
}

void CaptureReader::read_header() {
  chunk_offset_ = capture_lead().size();
  const std::optional<std::uint64_t> end = chunks_.read(chunk_offset_, size(), content_);
  if (!end) {
    throw CaptureError(ErrorCode::Malformed, name() + " has nothing to play: it was cut short in its header, at byte " +
                                                 std::to_string(chunk_offset_));
  }
  capture::Record record;
  if (!parse_only_record(content_, record) || record.header().version() != chunks_.version()) refuse("it is no header");
  header_ = std::move(*record.mutable_header());
  next_offset_ = *end;
}

bool CaptureReader::read_index() {
  std::string content;
  const std::optional<std::uint64_t> offset = chunks_.read_index(content);
  capture::Record record;
  if (!offset || !parse_only_record(content, record) || !record.has_index()) return false;
  // Reject an index with fewer keyframes, since active playbacks rely on the ones already found.
  if (record.index().keyframes_size() < index().keyframes_size()) return false;
  *extent_ = {std::move(*record.mutable_index()), {}, *offset, {}, {}, false};
  return true;
}

void CaptureReader::scan() {
  auto& [index, warning, end, damage, indexer, is_overwritten] = *extent_;
  std::optional<std::uint64_t> index_end;
  std::string content;
  try {
    while (end < size() && !(index_end = chunks_.end_of_index_at(end))) {
      const std::optional<std::uint64_t> chunk_end = chunks_.read(end, size(), content);
      if (!chunk_end) break;
      if (!indexer->add_chunk(content, end)) chunks_.refuse_damage(end, "a record is malformed");
      end = *chunk_end;
      if (progress_) progress_(static_cast<double>(end) / static_cast<double>(size()));
    }
  } catch (const CaptureError& found) {
    damage = found;
  }
  index = indexer->index();
  if (damage) indexer.reset();

  const std::string place = " at byte " + std::to_string(end);
  std::string cause = " was cut short, or is still being written: its whole chunks end" + place;
  if (index_end && *index_end <= size()) cause = " has a damaged index" + place;
  if (damage) cause = " is damaged" + place;
  warning = name() + cause + "; it plays up to tick " + std::to_string(index.end().tick());
}

}  // namespace mayfly::detail
