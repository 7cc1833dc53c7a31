#pragma once

#include <iosfwd>

#include "dynamic/schema_files.h"
#include "watch_options.h"

// The subcommands, each of which returns the exit status.
namespace mayfly::tool {

inline constexpr int usage_status = 2;

int watch(const WatchOptions& options);
int console(const WatchOptions& options);

int check_schemas(const detail::SchemaFiles& old_files, const detail::SchemaFiles& new_files, std::ostream& out,
                  std::ostream& errors);

}  // namespace mayfly::tool
