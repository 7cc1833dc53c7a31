#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/replica.h"

namespace mayfly::tool {

/// What the map and the list show of each entity. It refers into the replica.
struct EntitySummaries {
  struct Entry {
    std::uint64_t id = 0;
    std::uint32_t slot = 0;
    /// An index of `types`.
    std::uint32_t type = 0;
    /// The client that writes its Position, or else any of its components; 0 if none does.
    std::uint64_t writer = 0;
    /// That of its Metadata, or else of any component that has a text called "name".
    std::string_view name{};
    std::optional<std::uint32_t> position_place{};
  };

  explicit EntitySummaries(detail::Replica& replica);

  /// Null if there is none.
  [[nodiscard]] const Entry* find(std::uint64_t entity) const;

  /// By id.
  std::vector<Entry> entries;
  /// A type is that of the entity's Metadata, or else the names of the game's components that it has.
  std::vector<std::string> types;
};

}  // namespace mayfly::tool
