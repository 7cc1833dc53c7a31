#pragma once

#include <spdlog/fwd.h>

#include <memory>
#include <sstream>
#include <string>

namespace mayfly {

/// A logger whose lines a test can read.
class Log {
 public:
  [[nodiscard]] std::shared_ptr<spdlog::logger> logger();
  /// For a test that expects warnings, and does not read them.
  static std::shared_ptr<spdlog::logger> silent();
  [[nodiscard]] std::string text() const { return text_.str(); }

 private:
  std::ostringstream text_;
};

}  // namespace mayfly
