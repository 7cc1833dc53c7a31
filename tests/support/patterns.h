#pragma once

#include <gmock/gmock.h>

#include <regex>

namespace mayfly {

/// Like ContainsRegex(), whose patterns on Windows have no classes or alternatives.
MATCHER_P(HasPattern, pattern, "") { return std::regex_search(arg, std::regex(pattern)); }

}  // namespace mayfly
