#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "entity_matcher.h"
#include "entity_summaries.h"
#include "playhead.h"

namespace mayfly::tool {

/// Plays a whole recording, and finds the ticks in which each entity matches a search.
class EntitySearch {
 public:
  struct Hit {
    std::uint64_t entity;
    /// As of the first tick.
    std::string name;
    std::string type;
    std::uint64_t first;
    /// Empty while the entity still matches.
    std::optional<std::uint64_t> last{};
  };

  /// `client` is as for Playhead. The first two must outlive it. It keeps `max_hits`, and only counts the rest.
  EntitySearch(const Recording& recording, const SearchQuery& query, std::uint64_t client, std::size_t max_hits);

  /// Plays one more tick, and returns whether there may be more.
  bool read_on();

  /// The last tick played.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  [[nodiscard]] const std::vector<Hit>& hits() const { return hits_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  struct RowMatch {
    EntityMatcher::Mask numbers = 0;
    EntityMatcher::Mask others = 0;
  };

  void start_at(std::uint64_t tick);
  void play(std::uint64_t tick);
  void follow(const detail::ChangeSet& changes);
  void follow_update(detail::RowRef row, detail::Leaves leaves);
  void add_row(detail::RowRef row);
  [[nodiscard]] bool matches(std::uint64_t entity);
  void review_changed();
  void open_hit(std::uint64_t entity);
  void close_hit(std::uint64_t entity, std::uint64_t last);
  void close_all();

  const Recording& recording_;
  const SearchQuery& query_;
  EntityMatcher matcher_;
  Playhead playhead_;
  std::size_t max_hits_;
  std::uint64_t tick_;
  /// By table and place.
  std::vector<std::vector<RowMatch>> rows_;
  std::vector<std::uint64_t> changed_;
  /// The entities that match now, each with its index in `hits_`, which is past the end if it was only counted.
  std::map<std::uint64_t, std::uint64_t> open_;
  std::vector<Hit> hits_;
  std::uint64_t count_ = 0;
  Summarizer summarizer_;
};

}  // namespace mayfly::tool
