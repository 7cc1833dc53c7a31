#include "core/printable.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

namespace mayfly::detail {

std::string printable(std::string_view text) {
  constexpr std::size_t max_length = 1000;
  // fmt's debug format escapes control characters and invalid UTF-8, and adds quotes.
  const std::string quoted = fmt::format("{:?}", text.substr(0, max_length));
  return quoted.substr(1, quoted.size() - 2) + (text.size() > max_length ? "..." : "");
}

std::string ensure_printable(std::string_view text) {
  const auto harmless_escapes =
      static_cast<std::size_t>(std::ranges::count(text, '\\') + std::ranges::count(text, '"'));
  std::string escaped = printable(text);
  return escaped.size() == text.size() + harmless_escapes && !escaped.ends_with("...") ? std::string(text) : escaped;
}

std::string describe_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    return printable(error.what());
  } catch (...) {
    return "something other than a std::exception";
  }
}

}  // namespace mayfly::detail
