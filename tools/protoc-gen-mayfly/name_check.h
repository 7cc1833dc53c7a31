#pragma once

#include "names.h"

namespace mayfly::generator {

/// Throws SchemaError if two declarations would get the same C++ name, or a file would use a reserved namespace.
void check_names(const Files& files, std::string_view target);

}  // namespace mayfly::generator
