#pragma once

#include <string>
#include <string_view>

namespace mayfly::detail {

/// Makes a Goodbye's message safe for game code. It is cut to 4 KiB, and escaped if it has control characters or is not
/// UTF-8.
std::string goodbye_text(std::string_view text);

}  // namespace mayfly::detail
