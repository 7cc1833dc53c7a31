#pragma once

#include <optional>
#include <string_view>

namespace mayfly::detail {

/// The text of one of Mayfly's own .proto files or of a well-known type's, by the name that imports it.
std::optional<std::string_view> find_builtin_proto(std::string_view name);

}  // namespace mayfly::detail
