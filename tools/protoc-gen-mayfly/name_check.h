#pragma once

#include "names.h"

namespace mayfly::generator {

/// Throws SchemaError if two declarations would have one C++ name, or a file would use a namespace that it may not.
void check_names(const Files& files, std::string_view target);

}  // namespace mayfly::generator
