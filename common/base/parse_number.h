#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace mayfly::detail {

/// Empty unless the whole of `text` is a decimal number that fits in `Number`.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace mayfly::detail
