#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/replica.h"

namespace mayfly::tool {

/// What the map and the list show for each entity. Holds references into the replica.
struct EntitySummaries {
  struct Entry {
    std::uint64_t id = 0;
    std::uint32_t slot = 0;
    /// An index into `types`.
    std::uint32_t type = 0;
    /// The client that writes the entity's Position, or failing that any other component. Failing that, its server.
    std::uint64_t writer = 0;
    /// The peer that is its server. 0 unless it is a copy of another's entity.
    std::uint64_t server = 0;
    /// From Metadata, or failing that from any component with a string field called "name".
    std::string_view name{};
    std::optional<std::uint32_t> position_place{};
  };

  explicit EntitySummaries(detail::Replica& replica);

  /// Null if there is none.
  [[nodiscard]] const Entry* find(std::uint64_t entity) const;

  /// Sorted by id.
  std::vector<Entry> entries;
  /// An entity's type comes from its Metadata, or failing that from the names of its game components.
  std::vector<std::string> types;
};

}  // namespace mayfly::tool
