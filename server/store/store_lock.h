#pragma once

#include "base/registration.h"
#include "store_path.h"

namespace mayfly::detail {

/// The exclusive write lock on a store. It locks the database file itself, since a separate lock file could be deleted.
class StoreLock {
 public:
  /// Creates the file if it is absent, accessible only to its owner. Throws StoreError.
  explicit StoreLock(const StorePath& path);

  [[nodiscard]] bool has_made_file() const { return has_made_file_; }

 private:
  static constexpr const char* in_use = "another server is using it";

  Registration lock_;
  bool has_made_file_ = false;
};

}  // namespace mayfly::detail
