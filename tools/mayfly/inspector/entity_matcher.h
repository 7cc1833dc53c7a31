#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "recording.h"
#include "search_query.h"

namespace mayfly::tool {

/// Matches entities against a search. An entity matches if each term is its id, or fits one of its components: by the
/// component's name, its writer's name or one of its values.
///
/// Most fields are plain numbers and strings, which are compared directly. Only the rest go through JSON, which is
/// slow.
class EntityMatcher {
 public:
  using Mask = SearchQuery::Mask;

  /// The arguments must outlive it.
  EntityMatcher(const Recording& recording, const SearchQuery& query);

  /// `shown` and `world` are as in Playhead.
  [[nodiscard]] bool matches(const detail::Replica& shown, detail::Replica& world, std::uint64_t entity);

  // The parts of matches(), for a caller that keeps each row's results.
  [[nodiscard]] Mask match_names(const detail::Replica& shown, detail::Replica& world, std::uint64_t entity);
  [[nodiscard]] Mask match_numbers(const detail::Replica& replica, detail::RowRef row) const;
  [[nodiscard]] Mask match_others(const detail::Replica& replica, detail::RowRef row);
  /// Whether any change to a row of the table can change one of the last two.
  [[nodiscard]] bool looks_at(std::uint32_t table) const;
  /// Whether this change can change match_others().
  [[nodiscard]] bool changes_others(std::uint32_t table, detail::Leaves leaves) const;

 private:
  struct TablePlan {
    Mask name = 0;
    /// The columns of numbers that some term applies to, with those terms.
    std::vector<std::pair<std::size_t, Mask>> compared;
    /// The same for the blobs that are plain strings.
    std::vector<std::pair<std::size_t, Mask>> texts;
    /// The paths of all the plain numbers and strings.
    std::set<std::string> plain_paths;
    std::vector<std::uint32_t> other_columns;
    std::vector<std::uint32_t> other_blobs;
    /// The results of match_json(), by the bytes that decide them.
    std::unordered_map<std::string, Mask> known;
  };

  [[nodiscard]] TablePlan plan(const detail::ComponentType& type) const;
  [[nodiscard]] Mask match_json(const detail::Replica& replica, detail::RowRef row);
  [[nodiscard]] Mask match_peer(std::uint64_t peer);

  const Recording& recording_;
  const SearchQuery& query_;
  std::vector<TablePlan> plans_;
  std::size_t known_bytes_ = 0;
  std::map<std::uint64_t, Mask> peers_;
};

}  // namespace mayfly::tool
