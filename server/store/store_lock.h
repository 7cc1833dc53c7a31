#pragma once

#include <sys/types.h>

#include <utility>

#include "descriptor.h"
#include "store_path.h"

namespace mayfly::detail {

/// The exclusive write lock on a store. It locks the database file itself, since a separate lock file could be deleted.
class StoreLock {
 public:
  /// Creates the file if it is absent, accessible only to its owner. Throws StoreError.
  explicit StoreLock(const StorePath& path);
  StoreLock(const StoreLock&) = delete;
  StoreLock& operator=(const StoreLock&) = delete;
  ~StoreLock();

  [[nodiscard]] bool has_made_file() const { return has_made_file_; }

 private:
  Descriptor file_;
  std::pair<dev_t, ino_t> inode_;
  bool has_made_file_ = false;
};

}  // namespace mayfly::detail
