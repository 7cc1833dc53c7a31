#pragma once

#include <string>

#include "mayfly/core/result.h"

namespace mayfly::detail {

/// The error names the file and the cause.
Result<std::string> read_file(const std::string& path);

}  // namespace mayfly::detail
