#pragma once

#include <list>
#include <optional>
#include <string>
#include <utility>

#include "api.h"
#include "capture_search.h"
#include "cursor.h"
#include "exchange_finder.h"
#include "field_history.h"
#include "mayfly/core/time.h"
#include "recording_index.h"

namespace mayfly::tool {

/// Answers the page's API requests about a capture, which may still be growing. Has no HTTP or threading code.
class Inspection {
 public:
  /// Throws CaptureError.
  Inspection(detail::CaptureReader file, std::string_view client, bool is_live);
  Inspection(const Inspection&) = delete;
  Inspection& operator=(const Inspection&) = delete;

  /// Checks the file for growth, and reads ahead for a few milliseconds. Returns whether more work is ready.
  bool work(TimePoint now);
  /// Records why a live server's stream has ended.
  void note_end(std::string why) { end_ = std::move(why); }

  /// The name of the room that was recorded. Empty for a server with one world.
  [[nodiscard]] std::string room() const;
  /// `route` is the path after /api/.
  Reply answer(std::string_view route, const Parameters& parameters);

 private:
  [[nodiscard]] detail::Json status() const;
  [[nodiscard]] std::optional<detail::Json> answer_in_json(std::string_view route, const Query& query);
  [[nodiscard]] Cursor& cursor_for(const Query& query);
  [[nodiscard]] detail::Json feed(const Query& query);
  [[nodiscard]] detail::Json history(const Query& query);
  [[nodiscard]] detail::Json search(const Query& query);
  [[nodiscard]] detail::Json bandwidth(const Query& query) const;

  Recording recording_;
  RecordingIndex recording_index_{recording_};
  Cursor cursor_{recording_};
  /// Most recently used first. Each history has a copy of the world.
  std::list<FieldHistory> histories_;
  ExchangeFinder exchanges_{recording_};
  /// By text and client, most recently used first. Each has a copy of the world too.
  std::list<std::pair<const std::pair<std::string, std::uint64_t>, CaptureSearch>> searches_;
  bool is_live_;
  std::optional<std::string> end_;
  TimePoint now_{};
  std::optional<TimePoint> grown_at_;
  // When the page last requested each.
  TimePoint history_wanted_at_{};
  TimePoint search_wanted_at_{};
};

}  // namespace mayfly::tool
