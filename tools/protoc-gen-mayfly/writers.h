#pragma once

#include <string>
#include <string_view>

#include "carriers.h"
#include "names.h"
#include "schema/model.h"

namespace mayfly::generator {

/// The structs of one file. `target` is empty for the built-in files, which have no schema() of their own.
std::string write_header(const detail::SchemaModel& model, const Carriers& carriers, const FileDescriptor& file,
                         std::string_view target);

/// The field tables of these files.
std::string write_source(const detail::SchemaModel& model, const Carriers& carriers, const Files& files);

/// The definition of schema() in the namespace of each of `own_files`. `all_files` adds their imports.
std::string write_schema(const detail::SchemaModel& model, const Files& own_files, const Files& all_files,
                         std::string_view target);

inline std::string target_namespace(std::string_view target) { return "target_" + std::string(target); }

}  // namespace mayfly::generator
