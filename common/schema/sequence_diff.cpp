#include "sequence_diff.h"

#include <algorithm>
#include <ranges>

namespace mayfly::detail {
namespace {

using Items = std::span<const std::string_view>;

/// Merges `hunk` with the last one if they are adjacent.
void append_hunk(std::vector<Hunk>& hunks, const Hunk& hunk) {
  if (hunks.empty() || hunks.back().old_first + hunks.back().old_count != hunk.old_first) return hunks.push_back(hunk);
  hunks.back().old_count += hunk.old_count;
  hunks.back().new_count += hunk.new_count;
}

std::vector<Hunk> diff_at_equal_indices(Items before, Items after) {
  std::vector<Hunk> hunks;
  const std::size_t common = std::min(before.size(), after.size());
  for (std::size_t index = 0; index < common; ++index) {
    if (before[index] != after[index]) append_hunk(hunks, {index, 1, index, 1});
  }
  if (before.size() != after.size())
    append_hunk(hunks, {common, before.size() - common, common, after.size() - common});
  return hunks;
}

std::size_t count_edits(const std::vector<Hunk>& hunks) {
  std::size_t count = 0;
  for (const Hunk& hunk : hunks) count += std::max(hunk.old_count, hunk.new_count);
  return count;
}

/// Myers's algorithm for the fewest insertions and erasures.
class ShortestEdit {
 public:
  ShortestEdit(Items before, Items after) : before_(before), after_(after) {}

  /// The edits that turn the first `old_end` items into the first `new_end`.
  struct Path {
    std::vector<Hunk> hunks;
    std::size_t old_end = 0;
    std::size_t new_end = 0;
  };

  /// The path that gets furthest with `max_edits`, or before the comparisons run out.
  Path find(std::size_t max_edits, std::size_t& comparisons_left) {
    Path best;
    std::size_t best_edits = 0;
    std::size_t best_erasures = 0;
    const auto goes_on = [&] {
      return comparisons_left != 0 && (best.old_end != before_.size() || best.new_end != after_.size());
    };
    for (std::size_t edits = 0; edits <= max_edits && goes_on(); ++edits) {
      for (std::size_t erasures = 0; erasures <= edits && goes_on(); ++erasures) {
        const std::size_t start = edits == 0 ? 0 : step_to(edits, erasures).old_index;
        const std::size_t new_start = start + edits - 2 * erasures;
        const std::size_t equal = count_equal(start, new_start);
        const Path path{{}, start + equal, new_start + equal};
        reached_.push_back(path.old_end);
        comparisons_left -= std::min(comparisons_left, equal + 1);
        if (path.old_end > before_.size() || path.new_end > after_.size() ||
            path.old_end + path.new_end <= best.old_end + best.new_end) {
          continue;
        }
        best = path;
        best_edits = edits;
        best_erasures = erasures;
      }
    }
    best.hunks = trace_back(best_edits, best_erasures);
    return best;
  }

 private:
  struct Step {
    bool is_erasure;
    /// After the step.
    std::size_t old_index;
  };

  [[nodiscard]] std::size_t count_equal(std::size_t old_index, std::size_t new_index) const {
    std::size_t count = 0;
    while (old_index + count < before_.size() && new_index + count < after_.size() &&
           before_[old_index + count] == after_[new_index + count]) {
      ++count;
    }
    return count;
  }

  /// The furthest old index that these edits reach.
  [[nodiscard]] std::size_t reached(std::size_t edits, std::size_t erasures) const {
    return reached_[edits * (edits + 1) / 2 + erasures];
  }

  /// The last of these edits, on the path that gets furthest.
  [[nodiscard]] Step step_to(std::size_t edits, std::size_t erasures) const {
    const bool is_erasure =
        erasures == edits || (erasures != 0 && reached(edits - 1, erasures - 1) >= reached(edits - 1, erasures));
    return {is_erasure, is_erasure ? reached(edits - 1, erasures - 1) + 1 : reached(edits - 1, erasures)};
  }

  [[nodiscard]] std::vector<Hunk> trace_back(std::size_t edits, std::size_t erasures) const {
    std::vector<Hunk> single_edits;
    for (; edits != 0; --edits) {
      const auto [is_erasure, old_index] = step_to(edits, erasures);
      const std::size_t new_index = old_index + edits - 2 * erasures;
      single_edits.push_back(is_erasure ? Hunk{old_index - 1, 1, new_index, 0} : Hunk{old_index, 0, new_index - 1, 1});
      erasures -= is_erasure ? 1 : 0;
    }
    std::vector<Hunk> hunks;
    for (const Hunk& edit : std::views::reverse(single_edits)) append_hunk(hunks, edit);
    return hunks;
  }

  Items before_;
  Items after_;
  std::vector<std::size_t> reached_;
};

/// The search is quadratic in its edits, so it goes in rounds, each from where the last one ended. Items that it does
/// not reach are compared at equal indices.
std::vector<Hunk> diff_by_search(Items before, Items after, std::size_t max_edits) {
  constexpr std::size_t edits_per_round = 512;
  std::size_t comparisons_left = 32 * (before.size() + after.size());
  std::vector<Hunk> hunks;
  std::size_t old_end = 0;
  std::size_t new_end = 0;
  const auto append = [&](const std::vector<Hunk>& found) {
    for (const Hunk& hunk : found)
      append_hunk(hunks, {old_end + hunk.old_first, hunk.old_count, new_end + hunk.new_first, hunk.new_count});
  };
  while (max_edits != 0 && comparisons_left != 0 && old_end < before.size() && new_end < after.size()) {
    const std::size_t edits = std::min(max_edits, edits_per_round);
    const auto path = ShortestEdit(before.subspan(old_end), after.subspan(new_end)).find(edits, comparisons_left);
    append(path.hunks);
    old_end += path.old_end;
    new_end += path.new_end;
    max_edits -= edits;
  }
  append(diff_at_equal_indices(before.subspan(old_end), after.subspan(new_end)));
  return hunks;
}

}  // namespace

std::vector<Hunk> diff_sequences(Items before, Items after) {
  const auto prefix = static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  before = before.subspan(prefix);
  after = after.subspan(prefix);
  const auto suffix = static_cast<std::size_t>(
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin());
  before = before.first(before.size() - suffix);
  after = after.first(after.size() - suffix);

  std::vector<Hunk> hunks = diff_at_equal_indices(before, after);
  if (const std::size_t edits = count_edits(hunks); edits > 1 && !before.empty() && !after.empty()) {
    // Setting an item takes an erasure and an insertion.
    std::vector<Hunk> found = diff_by_search(before, after, 2 * edits - 1);
    if (count_edits(found) < edits) hunks = std::move(found);
  }
  for (Hunk& hunk : hunks) {
    hunk.old_first += prefix;
    hunk.new_first += prefix;
  }
  return hunks;
}

}  // namespace mayfly::detail
