#pragma once

#include <cstdint>
#include <string>

namespace mayfly {

/// The first way in which two runs of a game differ. All of its text is safe to print.
struct Difference {
  std::uint64_t tick{};
  /// 0 if it is about no entity.
  std::uint64_t entity{};
  /// The full name of a component, an event or a command; empty if it is about none.
  std::string type{};
  /// As in "velocity.x". One in brackets, such as "(writer)", is not of the schema. Empty if one side lacks the whole.
  std::string field{};
  /// What each side has: in a re-run, first the capture and then the present code.
  std::string first{};
  std::string second{};

  bool operator==(const Difference&) const = default;
};

/// "tick 7, entity 3, arena.Health, current: 80 against 75".
std::string to_string(const Difference& difference);

}  // namespace mayfly
