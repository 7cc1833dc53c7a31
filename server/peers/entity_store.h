#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mayfly/core/result.h"
#include "mayfly/core/time.h"
#include "mayfly/reactive/standard.h"
#include "mayfly/store_handle.h"
#include "protocol/replica.h"

namespace mayfly::detail {

inline constexpr std::uint64_t highest_chosen_id = INT64_MAX;

/// `persistent` is a row of Persistent, whose only field is the key.
inline bool has_key(RowView persistent) { return !persistent.blobs.front().empty(); }

struct SavedEntity {
  std::uint64_t id;
  EntityTemplate values;
};

/// The interface through which the tick uses a store. mayfly::hosting has the real one, and a re-run has a recorded
/// one.
class EntityStore : public Store {
 public:
  struct Load {
    /// The router's id for the pending request. 0 for a login, which wants its keys for find().
    std::uint64_t route;
    /// A request has one.
    std::vector<std::string> keys{};
    /// The client that logs in, or to tie the entity to. PeerId::Server leaves its ties unchanged.
    PeerId tied_to{};
    /// The entity to create if none has the key. Already validated, and includes the key.
    std::optional<EntityTemplate> otherwise{};
    /// That client's name.
    std::string name{};
    /// The client does not take the keys from a login that is playing.
    bool yields = false;
    /// Set once another room has been found to have a key.
    std::optional<TimePoint> give_up_at{};

    [[nodiscard]] bool is_login() const { return route == 0; }
  };

  virtual ~EntityStore() = default;

  /// True in a re-run, whose store has no file.
  [[nodiscard]] virtual bool is_recorded() const { return false; }
  /// True if other rooms or servers use the store too, so that a key must be acquired with load() before find().
  [[nodiscard]] virtual bool is_shared() const { return false; }
  /// Whether find() can be called with this key in this tick.
  [[nodiscard]] virtual bool has_acquired(const std::string& /*key*/) const { return true; }
  /// For a shared store: an entity with this key has left the world, or lost the key.
  virtual void note_departure(const std::string& /*key*/) {}
  virtual void load(Load order) = 0;
  struct Saved {
    std::uint64_t id;
    EntityTemplate values;
    /// The entities that were unloaded together with it.
    std::vector<SavedEntity> relatives{};
  };
  /// The oldest entity with this key as of the last commit. Blocks on a read, but not on a commit in progress.
  virtual Result<std::optional<Saved>> find(const std::string& key) = 0;
  /// The last tick of this run that find() is sure to see.
  [[nodiscard]] virtual std::uint64_t committed_tick() const = 0;
  /// Call for an unloaded entity that has just been recreated from its saved values.
  virtual void note_loaded(std::uint64_t entity) = 0;
  /// Answers the requests whose commit has finished. In the server's last tick, it first waits for the commit.
  virtual void begin_tick(bool is_last) = 0;
  /// Call before end_tick(). The changes of a frame that threw are not committed until a later frame completes.
  virtual void note_frame(bool is_finished) = 0;
  /// Collects the tick's changes, before they are sent to any client.
  virtual void end_tick(TimePoint now) = 0;
  /// Call between ticks, since a paused server may not tick for a long time.
  virtual void poll(TimePoint now) = 0;
  /// Whether the store has no use for another tick or poll().
  [[nodiscard]] virtual bool is_idle() const { return true; }
  /// Commits the remaining changes. The server must not tick afterwards.
  virtual Result<> finish() = 0;
};

}  // namespace mayfly::detail
