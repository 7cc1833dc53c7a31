#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mayfly/core/result.h"

namespace mayfly::detail {
struct LineFilter;
class TypeNames;
}  // namespace mayfly::detail

namespace mayfly::tool {

/// A line is printed if it matches every non-empty list.
struct LineChoice {
  std::vector<std::uint64_t> entities{};
  std::vector<std::string> types{};
  std::vector<std::string> kinds{};
};

/// Refuses a type that the schema lacks.
Result<detail::LineFilter> filter_of(const LineChoice& choice, const detail::TypeNames& names);

}  // namespace mayfly::tool
