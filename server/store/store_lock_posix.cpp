#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>
#include <system_error>

#include "base/files.h"
#include "store_lock.h"

namespace mayfly::detail {
namespace {

/// Closing any descriptor of a file drops all of the process's POSIX locks on it, including SQLite's. So a second
/// writer in the same process must be refused before it opens the file.
struct LockedHere {
  std::mutex mutex;
  std::set<std::pair<dev_t, ino_t>> inodes;
};

LockedHere& locked_here() {
  // Never destroyed, since a server may be a static object.
  static auto* const locked = new LockedHere;
  return *locked;
}

}  // namespace

StoreLock::StoreLock(const StorePath& path) {
  const std::scoped_lock guard(locked_here().mutex);
  struct stat status{};
  has_made_file_ = stat(path.file().c_str(), &status) != 0;
  if (!has_made_file_ && locked_here().inodes.contains({status.st_dev, status.st_ino})) path.refuse(in_use);
  // Earlier releases lock only the .lock file, and such a server may still be running during an upgrade.
  if (const OpenFile earlier = open_to_read(path.file(".lock")); earlier && !try_lock(earlier.get()))
    path.refuse(in_use);

  const int descriptor = open(path.file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  OpenFile file(descriptor < 0 ? nullptr : fdopen(descriptor, "r+b"));
  if (!file || fstat(descriptor, &status) != 0) {
    const int cause = errno;
    const bool is_read_only = (cause == EACCES || cause == EROFS) && access(path.file().c_str(), R_OK) == 0;
    path.refuse(is_read_only ? "it is read-only" : std::generic_category().message(cause));
  }
  // Lock the first byte, which SQLite never locks. An OFD lock is unaffected by closing other descriptors.
  struct flock first_byte{};
  first_byte.l_type = F_WRLCK;
  first_byte.l_len = 1;
  if (fcntl(descriptor, F_OFD_SETLK, &first_byte) != 0)
    path.refuse(errno == EAGAIN || errno == EACCES ? in_use : std::generic_category().message(errno));
  const std::pair inode{status.st_dev, status.st_ino};
  locked_here().inodes.insert(inode);
  lock_ = Registration(file.release(), [inode](std::FILE* locked) {
    const std::scoped_lock unlocking(locked_here().mutex);
    std::fclose(locked);
    locked_here().inodes.erase(inode);
  });
}

}  // namespace mayfly::detail
