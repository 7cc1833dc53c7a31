#include <filesystem>

#include "capture/records.h"
#include "capture/scribe.h"
#include "captures/opening.h"
#include "core/printable.h"
#include "core/random_id.h"
#include "core/then.h"
#include "mayfly/capture/capture.h"

namespace mayfly::tool {
namespace {

using detail::CaptureError;
using detail::Playback;

/// Where the copy ends.
struct Limit {
  std::uint64_t tick = UINT64_MAX;
  /// In a client's capture, it ends with this connection at the latest.
  std::uint64_t connection = UINT64_MAX;

  [[nodiscard]] bool excludes(const capture::Record& record, const capture::Moment& before) const {
    const bool is_later_mark = record.has_mark() && record.mark().tick() > tick;
    return Playback::is_after(record, tick) || is_later_mark ||
           (record.has_joined() && before.connection() >= connection);
  }
};

Limit go_to_start(Playback& playback, const Excerpt& excerpt) {
  if (!excerpt.from && !excerpt.to && excerpt.client.empty()) return {};
  detail::Viewpoint viewpoint(playback, excerpt.client, excerpt.from.value_or(0));
  require_overlap(excerpt, viewpoint.ticks());
  const bool is_first_connection =
      viewpoint.connection() == nullptr || viewpoint.connection() == &playback.index().connections(0);
  if (excerpt.from || !is_first_connection || !playback.header().is_clients())
    viewpoint.seek_tick(excerpt.from.value_or(1) - 1);
  if (playback.header().is_clients()) return {excerpt.to.value_or(UINT64_MAX), viewpoint.connection()->number()};
  return {excerpt.to.value_or(excerpt.client.empty() ? UINT64_MAX : viewpoint.ticks().last)};
}

/// Damage just beyond the limit is no obstacle, so that what comes before it can be saved.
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

void copy(Playback& playback, Limit limit, const std::string& path) {
  const auto give_up = [](const detail::Scribe::Failure& failure) {
    throw CaptureError(failure.error.code, failure.error.message);
  };
  detail::Scribe scribe(playback.header(), playback.model(), {CaptureOptions{}.keyframe_period, {}, give_up});
  scribe.open(std::make_shared<detail::CaptureFile>(path));
  capture::Record first;
  *first.mutable_keyframe()->mutable_moment() = playback.moment();
  playback.state().save(*first.mutable_keyframe());
  std::string bytes;
  for (const capture::Record* record = &first; record != nullptr; record = next_within(playback, limit)) {
    bytes.clear();
    detail::append_record(bytes, *record);
    scribe.write(bytes);
  }
  scribe.close();
}

}  // namespace

void cut(const Excerpt& excerpt, const std::string& output, const Terminal& terminal) {
  const auto playback = open_capture(excerpt.file, terminal);
  const Limit limit = go_to_start(*playback, excerpt);
  std::error_code error;
  if (std::filesystem::exists(output, error) && !std::filesystem::is_regular_file(output, error)) {
    throw CaptureError(ErrorCode::FileFailed,
                       "cannot write " + detail::printable(output) + ": it is not a regular file");
  }
  // The output may be the input, and a failure must leave it as it was.
  const std::string draft = output + "." + detail::random_id().substr(0, 8) + ".part";
  detail::run_then(
      [&] {
        copy(*playback, limit, draft);
        std::filesystem::rename(draft, output);
      },
      [&] { std::filesystem::remove(draft, error); });
}

}  // namespace mayfly::tool
