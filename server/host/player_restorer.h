#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "saved_entities.h"
#include "world_host.h"

namespace mayfly::detail {

/// Runs one call of a PlayerSystem's function, and makes each keyed entity that it spawns the one that was saved.
///
/// An entity takes its saved id as soon as it has its key, since the function may go on to use the id. It takes its
/// saved values only afterwards, since the function may go on to give it a newcomer's.
class PlayerRestorer {
 public:
  PlayerRestorer(World& world, WorldHost& host, Journal& journal, SavedEntities& saved)
      : world_(world), host_(host), journal_(journal), saved_(saved) {}

  /// As Host::spawn_or_restore(). After an error nothing has been spawned.
  Result<std::optional<Entity>> run(const std::function<Entity()>& spawn);
  /// Looks up the key that the entity in this slot has now, if the function has spawned it.
  void look_up(std::uint32_t slot);

 private:
  struct LookUp {
    std::string key;
    std::optional<SavedEntities::Found> found;
  };

  /// Returns the entity that stands for `entity` from now on.
  Entity restore(Entity entity, LookUp& look_up);

  World& world_;
  WorldHost& host_;
  Journal& journal_;
  SavedEntities& saved_;
  std::size_t first_created_ = journal_.created().size();
  std::map<Entity, LookUp> look_ups_;
  std::optional<Error> error_;
  bool must_wait_ = false;
};

}  // namespace mayfly::detail
