#pragma once

#include <set>
#include <string>

#include "json/json.h"
#include "schema/message_type.h"
#include "search_query.h"

namespace mayfly::tool {

/// The terms that some field of `value` matches. A field's path starts with the name of `type`, and leaves out the
/// indexes of lists. A map's keys count as text. The fields whose folded paths are in `skipped` are not looked at.
SearchQuery::Mask match_value(const SearchQuery& query, const detail::MessageType& type, const detail::Json& value,
                              const std::set<std::string>& skipped = {});

}  // namespace mayfly::tool
