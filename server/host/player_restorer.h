#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "saved_entities.h"
#include "world_host.h"

namespace mayfly::detail {

/// Runs a PlayerSystem's spawn function once, and restores each keyed entity that it spawns from the saved one.
///
/// An entity takes its saved id as soon as it has its key, since the function may then use the id. It takes its saved
/// values only after the function returns, since the function may still be setting a new player's values.
class PlayerRestorer {
 public:
  /// A key that has not been acquired from a shared store is taken to be new, unless it passes `may_acquire`.
  PlayerRestorer(World& world, WorldHost& host, Journal& journal, SavedEntities& saved,
                 std::function<bool(const std::string& key)> may_acquire)
      : world_(world), host_(host), journal_(journal), saved_(saved), may_acquire_(std::move(may_acquire)) {}

  /// As Host::spawn_or_restore(). After an error nothing has been spawned.
  Result<std::optional<Entity>> run(const std::function<Entity()>& spawn);
  /// Looks up the current key of the entity in this slot, if the spawn function created that entity.
  void look_up(std::uint32_t slot);
  /// If run() must be retried once keys have been acquired, all of the keys that it used.
  [[nodiscard]] std::vector<std::string> keys_to_acquire() const;

 private:
  struct LookUp {
    std::string key;
    std::optional<SavedEntities::Found> found;
    bool must_acquire = false;
  };

  /// Returns the entity to use from now on in place of `entity`.
  Entity restore(Entity entity, LookUp& look_up);

  World& world_;
  WorldHost& host_;
  Journal& journal_;
  SavedEntities& saved_;
  std::function<bool(const std::string&)> may_acquire_;
  std::size_t first_created_ = journal_.created().size();
  std::map<Entity, LookUp> look_ups_;
  std::set<std::uint64_t> spawned_;
  std::optional<Error> error_;
  bool must_wait_ = false;
};

}  // namespace mayfly::detail
