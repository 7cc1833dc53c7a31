#pragma once

#include <spdlog/fmt/fmt.h>

#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// The line of JSON that a run prints.
class Figures {
 public:
  explicit Figures(std::string_view scenario) : text_(fmt::format(R"({{"scenario":"{}")", scenario)) {}

  /// A string value is written unquoted, so it must already be JSON.
  template <class T>
  void add(std::string_view key, const T& value) {
    text_ += fmt::format(R"(,"{}":{})", key, value);
  }
  void add(std::string_view key, double value, int digits) { add(key, fmt::format("{:.{}f}", value, digits)); }

  /// Returns `verified`.
  [[nodiscard]] bool print(bool verified) const;

 private:
  std::string text_;
};

/// The nearest-rank percentile, with `fraction` in (0, 1].
double percentile(std::vector<double> values, double fraction);

}  // namespace bench
