#pragma once

#include <cstdint>

#include "mayfly/core/authority.h"

namespace mayfly::detail {

constexpr bool is_wire_authority(std::uint32_t number) {
  return number <= static_cast<std::uint32_t>(Authority::LossImminent);
}

}  // namespace mayfly::detail
