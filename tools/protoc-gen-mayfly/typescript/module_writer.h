#pragma once

#include <string>

#include "../names.h"
#include "schema/model.h"

namespace mayfly::generator::typescript {

/// The module of one file: its descriptor, and a type and a constant for each declaration. A `builtin` module is part
/// of @mayfly/client, and imports the package's own source.
std::string write_module(const detail::SchemaModel& model, const FileDescriptor& file, bool builtin);

}  // namespace mayfly::generator::typescript
