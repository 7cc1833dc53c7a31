#include "utf8.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace mayfly::detail {
namespace {

struct ByteRange {
  unsigned char low;
  unsigned char high;

  [[nodiscard]] bool contains(char byte) const {
    return low <= static_cast<unsigned char>(byte) && static_cast<unsigned char>(byte) <= high;
  }
};

struct Form {
  ByteRange first;
  ByteRange second;
  std::size_t size;
};

constexpr ByteRange ascii{0x00, 0x7F};
constexpr ByteRange continuation{0x80, 0xBF};

// The narrower second bytes rule out overlong forms, surrogates, and code points past U+10FFFF.
constexpr std::array<Form, 8> forms{{
    {{0xC2, 0xDF}, continuation, 2},
    {{0xE0, 0xE0}, {0xA0, 0xBF}, 3},
    {{0xE1, 0xEC}, continuation, 3},
    {{0xED, 0xED}, {0x80, 0x9F}, 3},
    {{0xEE, 0xEF}, continuation, 3},
    {{0xF0, 0xF0}, {0x90, 0xBF}, 4},
    {{0xF1, 0xF3}, continuation, 4},
    {{0xF4, 0xF4}, {0x80, 0x8F}, 4},
}};

struct Sequence {
  std::size_t size;
  bool valid;
};

/// `text` starts with a byte that is not ASCII. A broken sequence ends before the first byte that does not fit it.
Sequence first_sequence(std::string_view text) {
  const auto form = std::ranges::find_if(forms, [&](const Form& each) { return each.first.contains(text[0]); });
  if (form == forms.end()) return {1, false};
  for (std::size_t size = 1; size < form->size; ++size) {
    if (size == text.size() || !(size == 1 ? form->second : continuation).contains(text[size])) return {size, false};
  }
  return {form->size, true};
}

std::size_t valid_prefix(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size()) {
    const Sequence sequence = ascii.contains(text[size]) ? Sequence{1, true} : first_sequence(text.substr(size));
    if (!sequence.valid) break;
    size += sequence.size;
  }
  return size;
}

}  // namespace

bool is_utf8(std::string_view text) { return valid_prefix(text) == text.size(); }

void append_as_utf8(std::string& out, std::string_view text) {
  for (;;) {
    const std::size_t valid = valid_prefix(text);
    out += text.substr(0, valid);
    text.remove_prefix(valid);
    if (text.empty()) return;
    out += "\xEF\xBF\xBD";
    text.remove_prefix(first_sequence(text).size);
  }
}

}  // namespace mayfly::detail
