#pragma once

#include <string>
#include <string_view>

namespace mayfly::generator {

/// Wraps declarations so that Windows' macros, such as SendMessage and STATUS_PENDING, do not rewrite their names.
/// There are too many to reserve, so every capitalised name is set aside, and put back afterwards.
std::string guard_against_macros(std::string_view declarations);

}  // namespace mayfly::generator
