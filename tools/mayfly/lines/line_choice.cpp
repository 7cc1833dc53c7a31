#include "line_choice.h"

#include "tick_printer.h"

namespace mayfly::tool {

Result<detail::LineFilter> filter_of(const LineChoice& choice, const detail::TypeNames& names) {
  detail::LineFilter filter{.entities = {choice.entities.begin(), choice.entities.end()},
                            .kinds = {choice.kinds.begin(), choice.kinds.end()}};
  for (const std::string& name : choice.types) {
    const Result<detail::NamedType> type = names.find(name);
    if (!type) return Error{ErrorCode::InvalidArgument, "--type: " + type.error().message};
    filter.types.emplace(type->name);
  }
  return filter;
}

}  // namespace mayfly::tool
