#include "goodbye_text.h"

#include "base/printable.h"
#include "schema/utf8.h"

namespace mayfly::detail {

namespace {

/// Tabs and line breaks do not count.
bool has_control_character(std::string_view text) {
  for (std::size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<unsigned char>(text[index]);
    const auto next = index + 1 < text.size() ? static_cast<unsigned char>(text[index + 1]) : 0;
    const bool is_layout = byte == '\t' || byte == '\n' || (byte == '\r' && next == '\n');
    if ((byte < ' ' && !is_layout) || byte == 0x7F || (byte == 0xC2 && next < 0xA0)) return true;
  }
  return false;
}

}  // namespace

std::string goodbye_text(std::string_view text) {
  constexpr std::size_t max_bytes = 4096;
  constexpr std::string_view ellipsis = "...";
  if (!is_utf8(text) || has_control_character(text)) return printable(text);
  if (text.size() <= max_bytes) return std::string(text);
  std::size_t size = max_bytes - ellipsis.size();
  while (!is_utf8(text.substr(0, size))) --size;
  return std::string(text.substr(0, size)).append(ellipsis);
}

}  // namespace mayfly::detail
