#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <utility>

namespace mayfly::detail {

/// The lists of standard.proto that match everything when they are unset. For one of them, returns the Protobuf bytes
/// that say that it is set but empty, as unmatchable() does for a struct. `field` is a full name.
inline std::optional<std::string_view> empty_filter(std::string_view field) {
  using namespace std::string_view_literals;
  constexpr auto filters = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"mayfly.Rule.any_of", "\x0a\x0dmayfly:nobody"},
      {"mayfly.Rule.all_of", "\x12\x0dmayfly:nobody"},
      {"mayfly.Constraint.entities", "\x22\x01\x00"sv},
      {"mayfly.Constraint.any_of", "\x3a\x03\x22\x01\x00"sv},
      {"mayfly.InterestQuery.components", "\x1a\x01\x00"sv},
      {"mayfly.QueryEntitiesRequest.components", "\x12\x01\x00"sv},
  });
  for (const auto& [name, bytes] : filters) {
    if (name == field) return bytes;
  }
  return std::nullopt;
}

}  // namespace mayfly::detail
