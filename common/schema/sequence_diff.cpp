#include "sequence_diff.h"

#include <algorithm>
#include <optional>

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

  /// Empty if that takes more than `max_edits`, or too many comparisons.
  std::optional<std::vector<Hunk>> find(std::size_t max_edits) {
    std::size_t comparisons_left = 32 * (before_.size() + after_.size());
    for (std::size_t edits = 0; edits <= max_edits; ++edits) {
      for (std::size_t erasures = 0; erasures <= edits; ++erasures) {
        const std::size_t start = edits == 0 ? 0 : step_to(edits, erasures).old_index;
        std::size_t old_index = start;
        const auto new_index = [&] { return old_index + edits - 2 * erasures; };
        while (old_index < before_.size() && new_index() < after_.size() && before_[old_index] == after_[new_index()])
          ++old_index;
        reached_.push_back(old_index);
        if (old_index == before_.size() && new_index() == after_.size()) return trace_back(edits, erasures);
        if (comparisons_left <= old_index - start) return std::nullopt;
        comparisons_left -= old_index - start + 1;
      }
    }
    return std::nullopt;
  }

 private:
  struct Step {
    bool is_erasure;
    /// After the step.
    std::size_t old_index;
  };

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
    for (auto edit = single_edits.rbegin(); edit != single_edits.rend(); ++edit) append_hunk(hunks, *edit);
    return hunks;
  }

  Items before_;
  Items after_;
  std::vector<std::size_t> reached_;
};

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
    constexpr std::size_t max_edits = 512;
    // Setting an item takes an erasure and an insertion.
    std::optional<std::vector<Hunk>> shortest = ShortestEdit(before, after).find(std::min(2 * edits - 1, max_edits));
    if (shortest && count_edits(*shortest) < edits) hunks = std::move(*shortest);
  }
  for (Hunk& hunk : hunks) {
    hunk.old_first += prefix;
    hunk.new_first += prefix;
  }
  return hunks;
}

}  // namespace mayfly::detail
