#pragma once

#include <string>

#include "mayfly/core/result.h"

namespace mayfly::tool {

struct NewProjectOptions {
  /// Its last part is the project's name.
  std::string folder;
  /// cpp, csharp or typescript.
  std::string language{"cpp"};
  /// The NuGet package or the npm tarball. Empty means the one that is installed with this program.
  std::string package{};
};

/// The folder must be new or empty. After a failure it is as it was.
Result<> write_project(const NewProjectOptions& options);

}  // namespace mayfly::tool
