#pragma once

#include <optional>
#include <string_view>

namespace mayfly::detail {

/// The text of a Mayfly or well-known .proto file, by import name.
std::optional<std::string_view> find_builtin_proto(std::string_view name);

}  // namespace mayfly::detail
