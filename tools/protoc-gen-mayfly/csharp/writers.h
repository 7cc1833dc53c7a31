#pragma once

#include <string>
#include <string_view>

#include "../names.h"
#include "schema/model.h"

namespace mayfly::generator::csharp {

/// The structs, enums and commands of these files. `origin` names them, for the banner.
std::string write_types(const detail::SchemaModel& model, const Files& files, std::string_view origin);

/// The class `name`, in the namespace of `file`, which holds the descriptors.
std::string write_schema(const detail::SchemaModel& model, const FileDescriptor& file, const std::string& name);

}  // namespace mayfly::generator::csharp
