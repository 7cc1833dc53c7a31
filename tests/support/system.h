#pragma once

#include <filesystem>
#include <string>

namespace mayfly::test {

/// Whether the file exists, and only its owner can use it.
bool is_private(const std::filesystem::path& file);

/// Both are UTF-8.
void set_environment_variable(const std::string& name, const std::string& value);

}  // namespace mayfly::test
