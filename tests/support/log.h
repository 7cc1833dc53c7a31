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
  [[nodiscard]] std::string text() const { return text_.str(); }

 private:
  std::ostringstream text_;
};

}  // namespace mayfly
