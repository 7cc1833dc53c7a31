#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <random>
#include <string>

namespace mayfly::detail {

inline std::uint64_t random_number() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

/// 32 hexadecimal digits.
inline std::string random_id() { return fmt::format("{:016x}{:016x}", random_number(), random_number()); }

}  // namespace mayfly::detail
