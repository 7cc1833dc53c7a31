#pragma once

// The rules of the game that trading_server.cpp plays and crash_test.cpp checks.

#include <cstdint>
#include <functional>
#include <string>

#include "game.mayfly.h"
#include "mayfly/schema/codec.h"

namespace market {

inline constexpr int stall_count = 300;
inline constexpr int coins_per_stall = 1000;

/// Of a stall or a trader.
inline std::int32_t digest_of(mayfly::EntityId id, const game::Bag& bag, const game::Health& health) {
  const std::string bytes = std::to_string(id.value) + mayfly::encode(bag).value() + mayfly::encode(health).value();
  return static_cast<std::int32_t>(std::hash<std::string>{}(bytes) >> 40U);
}

}  // namespace market
