#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mayfly/core/result.h"
#include "mayfly/core/time.h"
#include "mayfly/reactive/standard.h"
#include "protocol/replica.h"

namespace mayfly::detail {

inline constexpr std::uint64_t highest_chosen_id = INT64_MAX;

/// For a row of Persistent, whose one field is the key.
inline bool has_key(RowView persistent) { return !persistent.blobs.front().empty(); }

/// A store, as the server's tick sees it. mayfly::hosting has the one that there is.
class EntityStore {
 public:
  struct Load {
    /// The router holds the request under this id.
    std::uint64_t route;
    std::string key;
    /// The server's own id leaves the entity's tie as it is.
    PeerId tied_to;
    /// What to make if there is none. It is valid, and has the key.
    std::optional<EntityTemplate> otherwise;
  };

  virtual ~EntityStore() = default;

  virtual void load(Load order) = 0;
  struct Saved {
    std::uint64_t id;
    EntityTemplate values;
  };
  /// The oldest entity with this key as of the last commit. It waits for a read, but not for a commit under way.
  virtual Result<std::optional<Saved>> find(const std::string& key) = 0;
  /// The last tick of this run that find() is sure to see.
  [[nodiscard]] virtual std::uint64_t committed_tick() const = 0;
  /// Waits until that is the last tick that has ended.
  virtual Result<> flush() = 0;
  /// For an unloaded entity that has just been brought back with its saved values.
  virtual void note_loaded(std::uint64_t entity) = 0;
  /// Answers the requests that were waiting for the disk. In the server's last tick it waits for them.
  virtual void begin_tick(bool is_last) = 0;
  /// Before end_tick(). What game code has left half done is not committed, unless a later frame runs to its end.
  virtual void note_frame(bool is_finished) = 0;
  /// Takes the tick's changes, before any client is sent them.
  virtual void end_tick(TimePoint now) = 0;
  /// Between ticks, which a paused server may not run for long.
  virtual void poll(TimePoint now) = 0;
  /// Commits what is left. The server runs no tick after it.
  virtual Result<> finish() = 0;
};

}  // namespace mayfly::detail
