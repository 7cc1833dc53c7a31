#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mayfly/core/result.h"
#include "schema/model.h"

namespace mayfly::detail {

struct SchemaFiles {
  /// Paths that end in .proto are sources. The others are descriptor sets.
  std::vector<std::string> paths{};
  /// Searched for imports, before the directories of the sources.
  std::vector<std::string> import_directories{};
};

/// Always uses the built-in copies of Mayfly's files and the well-known types. On failure the message has one line per
/// error, starting with "file:line:column: " if the position is known.
Result<std::shared_ptr<const SchemaModel>> load_schema(const SchemaFiles& files);

}  // namespace mayfly::detail
