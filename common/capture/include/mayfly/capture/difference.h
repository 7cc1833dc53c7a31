#pragma once

#include <cstdint>
#include <string>

namespace mayfly {

/// The first difference between two runs of a game. All of its text is safe to print.
struct Difference {
  std::uint64_t tick{};
  /// 0 if the difference concerns no entity.
  std::uint64_t entity{};
  /// The full name of the component, event or command, if there is one.
  std::string type{};
  /// A field path such as "velocity.x". A name in parentheses, such as "(writer)", is not a schema field. Empty if one
  /// side lacks the whole item.
  std::string field{};
  /// The value on each side. In a re-run, `first` is from the capture and `second` from the current code.
  std::string first{};
  std::string second{};

  bool operator==(const Difference&) const = default;
};

/// For example, "tick 7, entity 3, arena.Health, current: 80 against 75".
std::string to_string(const Difference& difference);

}  // namespace mayfly
