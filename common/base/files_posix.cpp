#include "files.h"

#ifndef _WIN32
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#endif

namespace mayfly::detail {

#ifndef _WIN32

namespace {

bool await_standard_error(int timeout_ms) {
  pollfd entry{STDERR_FILENO, POLLOUT, 0};
  return poll(&entry, 1, timeout_ms) > 0;
}

}  // namespace

OpenFile open_to_read(const std::string& path) { return OpenFile(std::fopen(path.c_str(), "rbe")); }

OpenFile open_to_append(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  return OpenFile(descriptor < 0 ? nullptr : fdopen(descriptor, "ab"));
}

bool seek(std::FILE* file, std::uint64_t offset) { return fseeko(file, static_cast<off_t>(offset), SEEK_SET) == 0; }

std::uint64_t size_of_file(std::FILE* file) {
  struct stat status{};
  return fstat(fileno(file), &status) == 0 ? static_cast<std::uint64_t>(status.st_size) : 0;
}

// Succeeds on a file system that does not support locks.
bool try_lock(std::FILE* file) { return flock(fileno(file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

bool is_at(std::FILE* file, const std::string& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(fileno(file), &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

void close_on_exec(std::intptr_t socket) { fcntl(static_cast<int>(socket), F_SETFD, FD_CLOEXEC); }

// Terminals are excluded, since they poll as writable with room for only one byte.
bool standard_error_has_room(std::size_t size) {
  return size <= PIPE_BUF && isatty(STDERR_FILENO) == 0 && await_standard_error(0);
}

void write_standard_error(std::string_view text) {
  while (!text.empty()) {
    const ssize_t size = write(STDERR_FILENO, text.data(), text.size());
    if (size >= 0) {
      text.remove_prefix(static_cast<std::size_t>(size));
    } else if (errno == EAGAIN) {
      await_standard_error(-1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

#else
#error "These have yet to be written for Windows."
#endif

}  // namespace mayfly::detail
