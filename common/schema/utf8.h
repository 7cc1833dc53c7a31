#pragma once

#include <string>
#include <string_view>

namespace mayfly::detail {

[[nodiscard]] bool is_utf8(std::string_view text);

/// `text` with U+FFFD in place of each invalid sequence.
std::string repair_utf8(std::string_view text);

}  // namespace mayfly::detail
