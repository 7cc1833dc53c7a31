#pragma once

#include <string_view>

namespace mayfly::generator {

/// Whether `word` is a C++ keyword, or a macro that a game is likely to have defined.
bool is_reserved(std::string_view word);

/// Whether `word` is already declared in a typical program's global namespace.
bool is_global_name(std::string_view word);

}  // namespace mayfly::generator
