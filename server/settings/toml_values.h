#pragma once

// Converts between TOML values and the equivalent flag text.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mayfly/core/result.h"

namespace mayfly::detail {

enum class SettingType : std::uint8_t { Switch, Whole, Number, Text, Texts };

struct TomlEntry {
  std::string key;
  std::size_t line = 0;
  bool is_table = false;
  /// Empty for a type that no setting accepts, such as a date.
  std::optional<SettingType> type{};
  std::vector<std::string> values{};

  [[nodiscard]] bool fits(SettingType wanted) const {
    return type == wanted || (type == SettingType::Whole && wanted == SettingType::Number) ||
           (type == SettingType::Text && wanted == SettingType::Texts);
  }
};

/// In the file's order. An error reads "name:line: cause".
Result<std::vector<TomlEntry>> read_toml(std::string_view text, const std::string& name);
std::string write_toml(SettingType type, const std::vector<std::string>& values);

/// These complete the phrase "expected ...". `usual` is an example value, and may be empty.
std::string describe_type(SettingType type);
std::string describe_example(SettingType type, const std::string& key, const std::string& usual);

}  // namespace mayfly::detail
