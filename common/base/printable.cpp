#include "printable.h"

#include <fmt/format.h>

#include <algorithm>

namespace mayfly::detail {
namespace {

constexpr std::size_t max_length = 1000;
constexpr std::string_view ellipsis = "...";

std::string escape(std::string_view text) {
  // fmt's debug format escapes control characters and invalid UTF-8, and adds quotes.
  const std::string quoted = fmt::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

std::string printable(std::string_view text) {
  return escape(text.substr(0, max_length)).append(text.size() > max_length ? ellipsis : "");
}

std::string ensure_printable(std::string_view text) {
  // An escaped byte takes at most four characters.
  if (text.size() > 4 * max_length + ellipsis.size()) return printable(text);
  const auto harmless_escapes =
      static_cast<std::size_t>(std::ranges::count(text, '\\') + std::ranges::count(text, '"'));
  return escape(text).size() == text.size() + harmless_escapes ? std::string(text) : printable(text);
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
