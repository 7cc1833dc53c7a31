#include "printable.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace mayfly::detail {
namespace {

constexpr std::size_t max_length = 1000;
constexpr std::string_view ellipsis = "...";

std::string escape_whole_characters(std::string_view text) {
  // fmt's debug format escapes control characters and invalid UTF-8, and adds quotes.
  const std::string quoted = fmt::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

bool starts_with_cut_character(std::string_view text) {
  const auto leading_ones = [](char byte) { return std::countl_one(static_cast<unsigned char>(byte)); };
  const auto length = static_cast<std::size_t>(leading_ones(text.front()));
  return length > 1 && (length > text.size() || !std::ranges::all_of(text.substr(1, length - 1), [&](char byte) {
                          return leading_ones(byte) == 1;
                        }));
}

// Debian's libspdlog exports an older copy of fmt's escaping, which aborts on a character that is cut short.
std::string escape(std::string_view text) {
  std::string escaped;
  std::size_t start = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (!starts_with_cut_character(text.substr(index))) continue;
    escaped += escape_whole_characters(text.substr(start, index - start));
    escaped += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[index]));
    start = index + 1;
  }
  return escaped + escape_whole_characters(text.substr(start));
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
