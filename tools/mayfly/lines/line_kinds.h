#pragma once

#include <array>
#include <string_view>

namespace mayfly::detail {

/// The kinds of line that a TickPrinter prints, named after the reactive components.
inline constexpr auto line_kinds = std::to_array<std::string_view>(
    {"Connected", "Synchronized", "Disconnected", "EntityAdded", "EntityRemoved", "ComponentAdded", "ComponentRemoved",
     "ReceivedUpdates", "ReceivedEvents", "AuthorityChanges", "CommandRequests", "CommandResponses"});

}  // namespace mayfly::detail
