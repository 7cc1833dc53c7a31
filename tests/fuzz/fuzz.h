// Each fuzzer defines the two functions, and includes this once.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace mayfly::fuzz {

/// Good inputs to start from. They are made afresh, so they follow the formats.
std::vector<std::string> examples();

/// `input` is never empty.
void try_input(std::string_view input);

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "expected that " << what << '\n';
  std::abort();
}

inline std::uint8_t take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<std::uint8_t>(input.front());
  input.remove_prefix(1);
  return byte;
}

/// An input is parts with this between them, and not lengths before them, which most mutations would break.
inline constexpr std::string_view separator = "\xF0\x0D\xF0\x0D";

inline std::vector<std::string_view> parts_of(std::string_view input) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = input.find(separator)) != std::string_view::npos;
       input.remove_prefix(end + separator.size())) {
    parts.push_back(input.substr(0, end));
  }
  parts.push_back(input);
  return parts;
}

}  // namespace mayfly::fuzz

// NOLINTBEGIN(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* folder = std::getenv("MAYFLY_FUZZ_CORPUS");
  if (folder == nullptr) return 0;
  int number = 0;
  for (const std::string& example : mayfly::fuzz::examples()) {
    std::ofstream(std::string(folder) + "/example-" + std::to_string(++number), std::ios::binary) << example;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size != 0) mayfly::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, misc-definitions-in-headers)
