#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "mayfly/server.h"

namespace mayfly {

struct StoreOptions {
  /// An SQLite database, which is made if it is not there.
  std::string file{};
  /// A crash loses about this much, apart from what has been answered durably. From 0, which is every tick, to 24
  /// hours.
  Duration commit_period{std::chrono::seconds{1}};
  /// Raise it for a change that Protobuf's rules do not cover. A store with a higher one is refused.
  std::uint32_t data_version{};
  /// Is given each entity of a store with a lower version, loaded or not, and leaves it as this build wants it. One
  /// that it leaves without Persistent is deleted. If it fails or throws, the store stays as it was.
  std::function<Result<>(std::uint32_t stored_version, EntityId id, EntityTemplate& entity)> migrate{};
  /// The ids of the components in which the migration deals with a number that has changed its type. Any other such
  /// change is refused.
  std::vector<std::uint32_t> retyped{};
};

/// Saves a server's Persistent entities, on another thread. The server owns it, and commits once more when it is
/// destroyed.
class Store {
 public:
  /// Whether, when it was opened, no server had run with it and made an entity.
  [[nodiscard]] virtual bool is_new() const = 0;
  /// Waits until the last tick that has ended is on disk.
  virtual Result<> flush() = 0;

 protected:
  ~Store() = default;
};

/// Checks the store and brings its entities into the world. Call it before the server has had an entity or a tick.
Result<Store*> open_store(Server& server, const StoreOptions& options);

/// The same for a test: a new store that has no file, and ends with the server.
Store& open_store_in_memory(Server& server);

/// Null if the server has none.
[[nodiscard]] Store* find_store(Server& server);

}  // namespace mayfly
