// The words of the adapter protocol, which docs/conformance.md describes.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace mayfly::conformance {

using Words = std::vector<std::string>;

inline Words words_of(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

inline std::string to_word(std::string_view bytes) {
  std::string word = "x";
  for (const unsigned char byte : bytes) word.append({"0123456789abcdef"[byte >> 4U], "0123456789abcdef"[byte & 15U]});
  return word;
}

inline std::string from_word(const std::string& word) {
  std::string bytes;
  for (std::size_t at = 1; at < word.size(); at += 2)
    bytes += static_cast<char>(std::stoi(word.substr(at, 2), nullptr, 16));
  return bytes;
}

}  // namespace mayfly::conformance
