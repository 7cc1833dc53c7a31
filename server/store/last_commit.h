#pragma once

#include <cstdint>
#include <optional>

#include "descriptor.h"
#include "store_path.h"

namespace mayfly::detail {

/// What FILE.commit says. SQLite takes damage to its log for a write that a crash cut short, and goes back to before it
/// without a word. Only a record outside the log can tell the two apart.
struct LastCommit {
  std::uint64_t number = 0;
  std::uint64_t last_id = 0;
  /// The store's main file has been marked as in use. So one without the mark has been put in its place on purpose.
  bool is_file_marked = false;
  /// It fails its checksum, and the rest is 0.
  bool is_damaged = false;
};

/// None if there is no such file. Throws StoreError.
std::optional<LastCommit> read_last_commit(const StorePath& path);

class LastCommitWriter {
 public:
  /// Waits for the disk. Throws StoreError.
  void write(const StorePath& path, const LastCommit& commit);

 private:
  /// It stays open, so that a commit needs no new descriptor.
  Descriptor file_;
};

}  // namespace mayfly::detail
