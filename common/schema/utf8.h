#pragma once

#include <string>
#include <string_view>

namespace mayfly::detail {

[[nodiscard]] bool is_utf8(std::string_view text);

/// Appends `text` with U+FFFD in place of each broken sequence.
void append_as_utf8(std::string& out, std::string_view text);

}  // namespace mayfly::detail
