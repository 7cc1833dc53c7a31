#pragma once

#include <cstdint>
#include <map>

#include "peers/entity_store.h"
#include "store/checksum.h"

namespace mayfly::detail {

/// Gives each entity of a world file the number by which a store knows it, as docs/store-files.md defines it.
class EntityNamer {
 public:
  /// Call it in the order of the file. `given_id` is 0 if the file gives no id.
  std::uint64_t name_of(std::uint64_t given_id, const EntityTemplate& entity) {
    if (given_id != 0) return given_id;
    const std::uint64_t checksum = checksum_of({}, mayfly::encode(entity).value());
    return (highest_chosen_id + 1) | counts_[checksum]++ << 32U | checksum;
  }

 private:
  /// How often each checksum has occurred, to tell identical entities apart.
  std::map<std::uint64_t, std::uint64_t> counts_;
};

}  // namespace mayfly::detail
