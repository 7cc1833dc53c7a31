#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "mayfly/server.h"
#include "store/server_store.h"

namespace mayfly::detail {

/// Spawns a world file's entities for a server with a store. Those that are not Persistent are *scenery*: they are made
/// at every start, under the ids that the store remembers for them, unless the game has made them Persistent since.
class SceneryLoader {
 public:
  SceneryLoader(Server& server, ServerStore& store) : server_(server), store_(store) {}

  /// In the order of read_world(). `given_id` is 0 where the file has none.
  Result<> add(std::uint64_t given_id, EntityTemplate entity);
  /// Throws StoreError.
  void finish();

 private:
  struct Piece {
    /// Its id if the file gives one, and otherwise made from its values.
    std::uint64_t name;
    /// The one that it has in a new store.
    std::uint64_t natural_id;
    EntityTemplate values;
  };

  std::uint64_t name_of(const EntityTemplate& entity);
  /// 0 for one that needs a new id.
  std::uint64_t choose_id(const Piece& piece, const StoreFile::Scenery& known, std::uint64_t last_used_id);

  Server& server_;
  ServerStore& store_;
  std::uint64_t last_natural_id_ = 0;
  bool has_warned_ = false;
  /// By checksum, since a file may have equal entities.
  std::map<std::uint64_t, std::uint64_t> counts_;
  std::vector<Piece> pieces_;
};

}  // namespace mayfly::detail
