#pragma once

#include <cstdint>

namespace fleet {

// audit.jq has the first three too.
inline constexpr std::int64_t starting_coins = 100;
inline constexpr std::int64_t item_price = 3;
// Each player of a match earns this much.
inline constexpr std::int64_t wage = 4;
// Each loser pays the winner this much, and one item.
inline constexpr std::int64_t stake = 5;

inline constexpr std::uint32_t match_seats = 4;

}  // namespace fleet
