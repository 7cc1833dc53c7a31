#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mayfly/core/result.h"
#include "schema/model.h"

namespace mayfly::detail {

struct SchemaFiles {
  /// Sources if they end in .proto, and otherwise descriptor sets.
  std::vector<std::string> paths{};
  /// Searched for imports, before the directories of the sources.
  std::vector<std::string> import_directories{};
};

/// Mayfly's own files and the well-known types are always this build's, whatever the sets or the directories hold. The
/// error has a line for each mistake, which starts "file:line:column: " where that is known.
Result<std::shared_ptr<const SchemaModel>> load_schema(const SchemaFiles& files);

}  // namespace mayfly::detail
