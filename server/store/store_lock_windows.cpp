#include <cerrno>
#include <system_error>

#include "base/files.h"
#include "store_lock.h"

namespace mayfly::detail {

// A lock belongs to its handle, so it also keeps out a second writer in this process.
StoreLock::StoreLock(const StorePath& path) : has_made_file_(!path.has("")) {
  OpenFile file = open_to_append(path.file());
  if (!file) {
    const int cause = errno;
    path.refuse(cause == EACCES && open_to_read(path.file()) ? "it is read-only"
                                                             : std::generic_category().message(cause));
  }
  if (!try_lock(file.get())) path.refuse(in_use);
  lock_ = std::move(file);
}

}  // namespace mayfly::detail
