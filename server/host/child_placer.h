#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <vector>

#include "access/fog.h"
#include "world/projection.h"

namespace mayfly::detail {

/// Writes the Position and Rotation of the children whose ancestors have moved. A family at rest costs nothing.
class ChildPlacer {
 public:
  /// Copies a value from the world to the replica.
  using Commit = std::function<void(RowRef)>;

  ChildPlacer(const World& world, Journal& journal, const Projection& projection, const Hierarchy& hierarchy,
              const Fog& fog)
      : world_(world), journal_(journal), projection_(projection), hierarchy_(hierarchy), fog_(fog) {}

  void place_children(const Commit& commit);

 private:
  [[nodiscard]] std::set<std::uint32_t> find_moved() const;
  /// A client that has attached an entity must not learn from it where a parent is that fog hides.
  [[nodiscard]] bool is_withheld(std::uint32_t slot) const;
  void place(std::uint32_t slot, const Commit& commit) const;

  const World& world_;
  Journal& journal_;
  const Projection& projection_;
  const Hierarchy& hierarchy_;
  const Fog& fog_;
  /// The ids of the children that are not in their places, because of is_withheld().
  std::vector<std::uint64_t> withheld_;
};

}  // namespace mayfly::detail
