#pragma once

#include "mayfly/core/result.h"

namespace mayfly {

/// Saves a server's Persistent entities on a background thread. The server owns the store, and makes a final commit
/// when it is destroyed.
class Store {
 public:
  /// True if no server had created an entity with this store before it was opened.
  [[nodiscard]] virtual bool is_new() const = 0;
  /// Blocks until the last completed tick is on disk.
  virtual Result<> flush() = 0;

 protected:
  ~Store() = default;
};

}  // namespace mayfly
