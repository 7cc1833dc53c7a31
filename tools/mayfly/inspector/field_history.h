#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "exact_number.h"
#include "playhead.h"

namespace mayfly::tool {

/// Every change to one field. Finding the changes means replaying the whole world, so the search works outwards from
/// the current tick, and partial results can be shown.
class FieldHistory {
 public:
  struct Field {
    std::uint64_t entity = 0;
    std::uint32_t component = 0;
    /// The keys and indexes that lead to the field in the component's JSON.
    std::vector<std::string> path;
    /// As for Playhead.
    std::uint64_t client = 0;

    bool operator==(const Field&) const = default;
  };

  FieldHistory(const Recording& recording, Field field, std::uint64_t start);

  [[nodiscard]] const Field& field() const { return field_; }

  /// Plays one more tick, and returns whether there may be more.
  bool read_on();
  /// A plot of `range` in `parts` buckets, and the nearest changes before and after `tick`.
  [[nodiscard]] detail::Json describe(detail::TickRange range, std::uint64_t parts, std::uint64_t tick) const;

 private:
  struct Sample {
    /// The start of the field's JSON. Empty while the field is absent.
    std::string text;
    /// The hash of the field's whole JSON.
    std::size_t hash = 0;
    std::optional<ExactNumber> number;

    /// As text, since JavaScript would round a 64-bit integer. Null unless the sample is a number.
    [[nodiscard]] detail::Json digits() const;
    [[nodiscard]] detail::Json describe() const;
    bool operator==(const Sample& other) const { return hash == other.hash && text == other.text; }
  };
  /// The range of ticks being replayed.
  struct Segment {
    std::uint64_t first;
    std::uint64_t next;
    std::uint64_t last;
    bool has_sought = false;
  };

  [[nodiscard]] bool plan_segment();
  void play(Segment& segment);
  void seek_before(std::uint64_t tick);
  void note_removal(const detail::ChangeSet& changes, std::uint64_t tick);
  void note(std::uint64_t tick, const Sample& sample);
  [[nodiscard]] const Sample& sample_of(const detail::Replica& replica, std::optional<detail::RowRef> row);
  [[nodiscard]] detail::Json plot(detail::TickRange range, std::uint64_t parts) const;

  const Recording& recording_;
  Field field_;
  Playhead playhead_;
  detail::TickRange known_;
  std::optional<Segment> segment_;
  std::uint64_t segment_length_ = 128;
  bool went_back_ = false;
  /// The value at the earliest tick replayed, then each change.
  std::map<std::uint64_t, Sample> samples_;
  /// The value with which the component was removed, by tick. Each of these ticks is also in `samples_`.
  std::map<std::uint64_t, Sample> last_values_;
  /// Cached, since converting to JSON is slow and most ticks do not change the row.
  std::optional<std::string> last_row_;
  Sample last_sample_;
};

}  // namespace mayfly::tool
