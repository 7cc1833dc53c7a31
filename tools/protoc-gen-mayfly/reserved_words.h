#pragma once

#include <string_view>

namespace mayfly::generator {

/// Whether `word` is a C++ keyword, or a macro that a game is likely to have defined.
bool is_reserved(std::string_view word);

/// Whether a program has this name in its global namespace already.
bool is_global_name(std::string_view word);

}  // namespace mayfly::generator
