#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mayfly/core/result.h"
#include "mayfly/reactive/standard.h"
#include "schema/model.h"

namespace mayfly::detail {

/// A world file, read once for all the rooms that start from it.
struct WorldSeed {
  struct Entity {
    /// The file's own, or else the one after the entity before.
    std::uint64_t id;
    /// Identifies the entity when the file is edited: its id if the file gives one, and otherwise a hash of its values.
    std::uint64_t name;
    EntityTemplate values;
    /// It is Persistent, or is saved with an ancestor that is.
    bool is_saved = false;
    /// Its own key, and those of the ancestors that it is saved with.
    std::vector<std::string> keys{};
  };

  static Result<WorldSeed> read(const std::string& path, const std::shared_ptr<const SchemaModel>& model);

  [[nodiscard]] std::uint64_t last_id() const { return entities.empty() ? 0 : entities.back().id; }

  /// By ascending id.
  std::vector<Entity> entities;
};

}  // namespace mayfly::detail
