#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/replica.h"

namespace mayfly::tool {

/// What the map and the list show for an entity. Holds references into the replica.
struct EntitySummary {
  std::uint64_t id = 0;
  std::uint32_t slot = 0;
  /// An index into Summarizer::types().
  std::uint32_t type = 0;
  /// The client that writes the entity's Position, or failing that any other component. Failing that, its server.
  std::uint64_t writer = 0;
  /// The peer that is its server. 0 unless it is a copy of another's entity.
  std::uint64_t server = 0;
  /// As its Parent names it, so it may not exist.
  std::uint64_t parent = 0;
  /// From Metadata, or failing that from any component with a string field called "name".
  std::string_view name{};
  std::optional<std::uint32_t> position_place{};
};

class Summarizer {
 public:
  explicit Summarizer(const detail::SchemaModel& model);

  [[nodiscard]] EntitySummary summarize(detail::Replica& replica, std::uint32_t slot);
  /// An entity's type comes from its Metadata, or failing that from the names of its game components.
  [[nodiscard]] const std::vector<std::string>& types() const { return types_; }

 private:
  /// By table: the blob that is the singular string field with some name.
  using TextField = std::vector<std::optional<std::size_t>>;

  std::uint32_t type_by_name(std::string_view name);
  std::uint32_t type_by_tables();

  const detail::SchemaModel& model_;
  TextField name_field_;
  TextField type_field_;
  std::vector<std::string> types_;
  std::map<std::string, std::uint32_t, std::less<>> types_by_name_;
  std::map<std::vector<std::uint32_t>, std::uint32_t> types_by_tables_;
  // Reused for each entity.
  std::vector<detail::RowRef> rows_;
  std::vector<std::uint32_t> game_tables_;
};

struct EntitySummaries {
  explicit EntitySummaries(detail::Replica& replica);

  /// Null if there is none.
  [[nodiscard]] const EntitySummary* find(std::uint64_t entity) const;

  /// Sorted by id.
  std::vector<EntitySummary> entries;
  std::vector<std::string> types;
};

}  // namespace mayfly::tool
