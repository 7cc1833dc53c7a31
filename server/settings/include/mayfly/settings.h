#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "mayfly/core/time.h"

namespace mayfly {

namespace detail {
class SettingsTable;
}

/// Registers a game's own settings. "--max-players" is also `max_players` in the file and MAYFLY_MAX_PLAYERS in the
/// environment. The variable's current value is the default, and the variable must stay alive until parsing is done.
class Settings {
 public:
  void add(const std::string& flag, bool& value, const std::string& help);
  void add(const std::string& flag, std::string& value, const std::string& help);
  void add(const std::string& flag, std::vector<std::string>& values, const std::string& help);
  /// In seconds, up to 24 hours.
  void add(const std::string& flag, Duration& value, const std::string& help);
  void add(const std::string& flag, double& value, const std::string& help,
           double least = std::numeric_limits<double>::lowest(), double most = (std::numeric_limits<double>::max)());

  /// Values are limited to 2^63 - 1, TOML's largest integer.
  template <std::integral T>
  void add(const std::string& flag, T& value, const std::string& help,
           std::type_identity_t<T> least = (std::numeric_limits<T>::min)(),
           std::type_identity_t<T> most = (std::numeric_limits<T>::max)()) {
    const auto widen = [](T number) {
      return std::in_range<std::int64_t>(number) ? static_cast<std::int64_t>(number) : INT64_MAX;
    };
    add_whole(flag, help, {widen(value), widen(least), widen(most)},
              [&value](std::int64_t number) { value = static_cast<T>(number); });
  }

 private:
  friend class Hosting;
  struct Whole {
    std::int64_t value;
    std::int64_t least;
    std::int64_t most;
  };

  explicit Settings(detail::SettingsTable& table) : table_(&table) {}
  void add_whole(const std::string& flag, const std::string& help, Whole range,
                 const std::function<void(std::int64_t)>& set);

  detail::SettingsTable* table_;
};

}  // namespace mayfly
