#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "recording.h"

namespace mayfly::tool {

/// Every change to one field. Finding them means playing the whole world, so it works outwards from the tick that was
/// being looked at, and can be shown at any stage.
class FieldHistory {
 public:
  struct Field {
    std::uint64_t entity = 0;
    std::uint32_t component = 0;
    /// The keys and indexes that lead to it in the component's JSON.
    std::vector<std::string> path;

    bool operator==(const Field&) const = default;
  };

  FieldHistory(const Recording& recording, Field field, std::uint64_t start);

  [[nodiscard]] const Field& field() const { return field_; }

  /// Plays one more tick, and returns whether there may be more.
  bool read_on();
  /// A plot of `range` in that many parts, and the changes on either side of `tick`.
  [[nodiscard]] detail::Json describe(detail::TickRange range, std::uint64_t parts, std::uint64_t tick) const;

 private:
  struct Sample {
    /// The start of its JSON; empty while the field is not there.
    std::string text;
    /// Of all of that.
    std::size_t hash = 0;
    std::optional<double> number;

    bool operator==(const Sample& other) const { return hash == other.hash && text == other.text; }
  };
  /// The ticks that are being played.
  struct Leg {
    std::uint64_t first;
    std::uint64_t next;
    std::uint64_t last;
    bool has_sought = false;
  };

  [[nodiscard]] bool plan_leg();
  void play(Leg& leg);
  void note(std::uint64_t tick, const Sample& sample);
  [[nodiscard]] const Sample& sample();
  [[nodiscard]] detail::Json plot(detail::TickRange range, std::uint64_t parts) const;

  const Recording& recording_;
  Field field_;
  Playhead playhead_;
  detail::TickRange known_;
  std::optional<Leg> leg_;
  std::uint64_t leg_length_ = 128;
  bool went_back_ = false;
  /// The value at the first tick that has been played, and then each change.
  std::map<std::uint64_t, Sample> samples_;
  /// JSON is slow to make, and most ticks leave the row as it is.
  std::optional<std::string> last_row_;
  Sample last_sample_;
};

}  // namespace mayfly::tool
