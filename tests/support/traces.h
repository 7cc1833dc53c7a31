#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

namespace mayfly {

/// The cases of a recording, from the folder that MAYFLY_TRACES names if it is set.
inline nlohmann::json trace_cases(const char* file) {
  const char* folder = std::getenv("MAYFLY_TRACES");
  std::ifstream stream(std::filesystem::path(folder != nullptr ? folder : MAYFLY_TEST_DATA "/traces") / file);
  return nlohmann::json::parse(stream).at("cases");
}

}  // namespace mayfly
