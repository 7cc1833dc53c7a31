#pragma once

#include <optional>
#include <string_view>

namespace mayfly::tool {

/// Looks up a file from page/. These files are embedded in the program.
std::optional<std::string_view> find_page_file(std::string_view name);

}  // namespace mayfly::tool
