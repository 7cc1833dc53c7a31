#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/parse_number.h"

namespace mayfly::tool {

/// A double or a 64-bit integer. Any two compare exactly, although a double has only 53 bits.
struct ExactNumber {
  static ExactNumber of(std::uint64_t number) {
    const auto rounded = static_cast<double>(number);
    // The largest integers round to 2^64, which is 0 in this arithmetic.
    return {rounded, static_cast<std::int64_t>(number - (rounded < 0x1p64 ? static_cast<std::uint64_t>(rounded) : 0))};
  }

  static ExactNumber of(std::int64_t number) {
    if (number >= 0) return of(static_cast<std::uint64_t>(number));
    const ExactNumber size = of(0 - static_cast<std::uint64_t>(number));
    return {-size.rounded, -size.rest};
  }

  /// Empty unless the whole of `text` is a finite number.
  static std::optional<ExactNumber> parse(std::string_view text) {
    if (const auto number = detail::parse_number<std::uint64_t>(text)) return of(*number);
    if (const auto number = detail::parse_number<std::int64_t>(text)) return of(*number);
    const std::optional<double> number = detail::parse_number<double>(text);
    return number && std::isfinite(*number) ? std::optional(ExactNumber{*number}) : std::nullopt;
  }

  auto operator<=>(const ExactNumber&) const = default;

  double rounded = 0;
  /// What rounding an integer has left out.
  std::int64_t rest = 0;
};

}  // namespace mayfly::tool
