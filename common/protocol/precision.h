#pragma once

namespace mayfly::detail {

/// 0 means exact.
constexpr bool is_position_precision(double precision) {
  return precision == 0 || (precision >= 1e-9 && precision <= 1e9);
}

}  // namespace mayfly::detail
