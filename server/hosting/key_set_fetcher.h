#pragma once

#include <string>

#include "mayfly/core/result.h"

namespace mayfly::detail {

/// Gets an https:// URL, whose certificate must chain to one of the system's authorities. It follows no redirect.
Result<std::string> fetch_key_set(const std::string& url);

}  // namespace mayfly::detail
