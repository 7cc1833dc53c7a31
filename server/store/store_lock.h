#pragma once

#include <sys/types.h>

#include <utility>

#include "descriptor.h"
#include "store_path.h"

namespace mayfly::detail {

/// Makes its owner the one writer of a store. The lock is on the store's own file, so deleting another cannot lift it.
class StoreLock {
 public:
  /// Makes the file if it is absent, private to its owner. Throws StoreError.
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
