#include <algorithm>
#include <filesystem>

#include "base/paths.h"
#include "base/printable.h"
#include "capture/capture_path.h"
#include "capture/capture_writer.h"
#include "capture/records.h"
#include "mayfly/capture/capture.h"
#include "opening.h"
#include "store/whole_file.h"

namespace mayfly::tool {
namespace {

namespace fs = std::filesystem;
using detail::CaptureError;
using detail::Playback;

/// Where the copy ends.
struct Limit {
  std::uint64_t tick = UINT64_MAX;
  /// In a client's capture, the last connection to copy.
  std::uint64_t connection = UINT64_MAX;

  [[nodiscard]] bool excludes(const capture::Record& record, const capture::Moment& before) const {
    const bool is_later_mark = record.has_mark() && record.mark().tick() > tick;
    return Playback::is_after(record, tick) || is_later_mark ||
           (record.has_joined() && before.connection() >= connection);
  }
};

/// Tick numbers may restart with each connection of a client.
void require_one_connection(const Playback& playback, const Excerpt& excerpt) {
  const auto has_part = [&](const capture::Index::Connection& connection) {
    return overlaps(excerpt, {connection.first_tick(), connection.last_tick()});
  };
  if (std::ranges::count_if(playback.index().connections(), has_part) <= 1) return;
  throw CaptureError(ErrorCode::InvalidArgument,
                     playback.file().name() + " has those ticks in more than one connection: pick one with --client");
}

Limit go_to_start(Playback& playback, const Excerpt& excerpt) {
  if (!excerpt.from && !excerpt.to && excerpt.client.empty()) return {};
  if (playback.header().is_clients() && excerpt.client.empty()) require_one_connection(playback, excerpt);
  detail::ClientPlayback client_playback(playback, excerpt.client, excerpt.from.value_or(0));
  require_overlap(excerpt, client_playback.ticks());
  const bool is_first_connection =
      client_playback.connection() == nullptr || client_playback.connection() == &playback.index().connections(0);
  if (excerpt.from || !is_first_connection || !playback.header().is_clients())
    client_playback.seek_tick(excerpt.from.value_or(1) - 1);
  if (playback.header().is_clients()) return {excerpt.to.value_or(UINT64_MAX), client_playback.connection()->number()};
  return {excerpt.to.value_or(excerpt.client.empty() ? UINT64_MAX : client_playback.ticks().last)};
}

/// Ignores corruption just past the limit, so that the part before can be recovered.
const capture::Record* next_within(Playback& playback, Limit limit) {
  try {
    const capture::Record* record = playback.peek();
    if (record == nullptr || limit.excludes(*record, playback.moment())) return nullptr;
  } catch (const CaptureError& /*damage*/) {
    if (playback.moment().tick() < limit.tick) throw;
    return nullptr;
  }
  return playback.next();
}

void copy(Playback& playback, Limit limit, std::shared_ptr<detail::CaptureFile> file) {
  const auto give_up = [](const detail::CaptureWriter::Failure& failure) {
    throw CaptureError(failure.error.code, failure.error.message);
  };
  detail::CaptureWriter writer(playback.header(), playback.model(), {CaptureOptions{}.keyframe_period, {}, give_up});
  writer.open(std::move(file));
  capture::Record first;
  *first.mutable_keyframe()->mutable_moment() = playback.moment();
  playback.state().save(*first.mutable_keyframe());
  std::string bytes;
  for (const capture::Record* record = &first; record != nullptr; record = next_within(playback, limit)) {
    bytes.clear();
    detail::append_record(bytes, *record);
    writer.write(bytes);
  }
  writer.close();
}

/// Resolves symbolic links, so that the target is replaced and the link is kept.
fs::path target_of(const std::string& output) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(detail::to_path(output), error);
  if (error)
    throw CaptureError(ErrorCode::FileFailed, "cannot write " + detail::printable(output) + ": " + error.message());
  if (const fs::file_status status = fs::symlink_status(target, error);
      fs::exists(status) && !fs::is_regular_file(status)) {
    throw CaptureError(ErrorCode::FileFailed,
                       "cannot write " + detail::printable(output) + ": it is not a regular file");
  }
  return target;
}

}  // namespace

void cut(const Excerpt& excerpt, const std::string& output, const Terminal& terminal) {
  auto playback = open_capture(excerpt.file, terminal);
  const Limit limit = go_to_start(*playback, excerpt);
  const fs::path target = target_of(output);
  detail::require_replaceable(output);
  // The output may be the input file, so a failure must leave the file unchanged.
  detail::write_whole_file(detail::to_utf8(target), detail::IfPresent::Replace, [&](const std::string& draft) {
    copy(*playback, limit, std::make_shared<detail::CaptureFile>(draft));
    // Windows does not replace a file that is open.
    playback.reset();
  });
}

}  // namespace mayfly::tool
