#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Mayfly's paths are UTF-8 strings. On Windows, std::filesystem's own conversions may use the ANSI code page instead.
namespace mayfly::detail {

std::filesystem::path to_path(std::string_view utf8);
std::string to_utf8(const std::filesystem::path& path);

}  // namespace mayfly::detail
