#pragma once

#include <string>
#include <string_view>

namespace mayfly::detail {

/// A goodbye's message for game code: as it was written, up to 4 KiB. One that could drive a terminal, or is not UTF-8,
/// is escaped.
std::string goodbye_text(std::string_view text);

}  // namespace mayfly::detail
