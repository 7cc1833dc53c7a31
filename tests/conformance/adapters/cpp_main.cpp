#include <iostream>

#include "conformance/adapters/cpp_adapter.h"

int main() {  // NOLINT(bugprone-exception-escape): the driver reports the crash
  const auto next_line = []() -> std::optional<std::string> {
    std::cout << "ready\n" << std::flush;
    std::string line;
    return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
  };
  mayfly::conformance::CppAdapter adapter(std::cout, next_line);
  while (const auto line = next_line()) adapter.execute(*line);
}
