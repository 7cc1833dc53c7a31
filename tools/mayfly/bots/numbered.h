#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mayfly::tool {

/// Replaces each "{n}".
inline std::string with_number(std::string text, std::uint64_t number) {
  constexpr std::string_view mark = "{n}";
  for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;)
    text.replace(at, mark.size(), std::to_string(number));
  return text;
}

}  // namespace mayfly::tool
