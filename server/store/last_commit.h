#pragma once

#include <cstdint>
#include <optional>

#include "base/files.h"
#include "store_path.h"

namespace mayfly::detail {

/// The contents of FILE.commit. SQLite treats a corrupt WAL like a write torn by a crash, and silently rolls back to
/// before the damage. Only a record outside the WAL can tell the two cases apart.
struct LastCommit {
  std::uint64_t number = 0;
  std::uint64_t last_id = 0;
  /// The in-use flag has reached the main database file. A main file without the flag is then a deliberate restore.
  bool is_file_marked = false;
  /// The file fails its checksum, and the other members are 0.
  bool is_damaged = false;
};

/// Empty if there is no such file. Throws StoreError.
std::optional<LastCommit> read_last_commit(const StorePath& path);

class LastCommitWriter {
 public:
  /// Writes and syncs the file. Throws StoreError.
  void write(const StorePath& path, const LastCommit& commit);

 private:
  /// Kept open, so that a commit does not need a new descriptor.
  OpenFile file_;
};

}  // namespace mayfly::detail
