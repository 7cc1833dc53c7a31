#pragma once

#include <optional>
#include <string_view>

namespace mayfly::tool {

/// Those of the folder page/, which are built into the program.
std::optional<std::string_view> find_page_file(std::string_view name);

}  // namespace mayfly::tool
