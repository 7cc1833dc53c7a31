#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mayfly::detail::format_1 {

/// Converts a Record of capture format 1 to the current format. Returns nothing if it is malformed.
///
/// The formats differ only in the packed block. Both hold the same residuals, so converting needs no schema or state.
std::optional<std::string> convert_record(std::string_view record);

}  // namespace mayfly::detail::format_1
