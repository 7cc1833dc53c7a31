#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/registration.h"

// What the system keeps for the whole process. All text is UTF-8.
namespace mayfly::detail {

/// On Windows, main() gets its arguments in the ANSI code page, which loses most scripts. If `argv` is main()'s, they
/// are read again from the system.
std::vector<std::string> utf8_arguments(int argc, const char* const* argv);

/// NAME=VALUE for each variable.
std::vector<std::string> environment_entries();
std::optional<std::string> environment_variable(const std::string& name);

std::uint32_t process_id();
/// The file of the running program, wherever a link to it is.
std::filesystem::path program_path();

/// Makes the standard streams carry UTF-8, and leave line ends alone. Only programs call this, never the library.
void use_utf8_streams();

/// While the registration lives, a wait ends within about a millisecond of its deadline. Windows' default is 15.6 ms.
[[nodiscard]] Registration request_fine_timers();

}  // namespace mayfly::detail
