#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <tuple>

#include "files.h"
#include "paths.h"

namespace mayfly::detail {
namespace {

constexpr mode_t owner_only = S_IRUSR | S_IWUSR;

OpenFile stream_of(int descriptor, const char* mode) {
  return OpenFile(descriptor < 0 ? nullptr : fdopen(descriptor, mode));
}

bool await_standard_error(int timeout_ms) {
  pollfd entry{STDERR_FILENO, POLLOUT, 0};
  return poll(&entry, 1, timeout_ms) > 0;
}

}  // namespace

std::filesystem::path to_path(std::string_view utf8) { return utf8; }

std::string to_utf8(const std::filesystem::path& path) { return path.native(); }

OpenFile open_to_read(const std::string& path) { return OpenFile(std::fopen(path.c_str(), "rbe")); }

OpenFile open_to_append(const std::string& path) {
  return stream_of(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, owner_only), "ab");
}

OpenFile open_to_overwrite(const std::string& path, const std::string& model) {
  struct stat status{};
  const mode_t mode = stat(model.c_str(), &status) == 0 ? status.st_mode & 0660U : owner_only;
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, mode);
  // Match the owner too, so that a command run by root does not lock that user out.
  if (descriptor >= 0 && geteuid() == 0) std::ignore = fchown(descriptor, status.st_uid, status.st_gid);
  return stream_of(descriptor, "wb");
}

OpenFile create_file(const std::string& path, Readers readers) {
  const mode_t mode = readers == Readers::Owner ? owner_only : owner_only | S_IRGRP | S_IROTH;
  return stream_of(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), "wb");
}

ScratchFile create_scratch_file(const std::string& start) {
  std::string path = start + std::string(random_end_size, 'X');
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return {nullptr, path};
  unlink(path.c_str());
  return {stream_of(descriptor, "wb"), "/dev/fd/" + std::to_string(descriptor)};
}

std::string create_private_folder(const std::string& start) {
  std::string path = start + std::string(random_end_size, 'X');
  return mkdtemp(path.data()) != nullptr ? path : "";
}

void make_private(const std::string& path) { chmod(path.c_str(), owner_only); }

// Access for a group alone was set on purpose.
void restrict_unless_shared_on_purpose(const std::string& path, const std::string& /*model*/) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && (status.st_mode & S_IRWXO) != 0)
    chmod(path.c_str(), status.st_mode & S_IRWXU);
}

bool seek(std::FILE* file, std::uint64_t offset) { return fseeko(file, static_cast<off_t>(offset), SEEK_SET) == 0; }

std::uint64_t size_of_file(std::FILE* file) {
  struct stat status{};
  return fstat(fileno(file), &status) == 0 ? static_cast<std::uint64_t>(status.st_size) : 0;
}

std::chrono::system_clock::time_point modified_at(std::FILE* file) {
  struct stat status{};
  if (fstat(fileno(file), &status) != 0) return {};
  const auto time = std::chrono::seconds{status.st_mtim.tv_sec} + std::chrono::nanoseconds{status.st_mtim.tv_nsec};
  return std::chrono::system_clock::time_point(std::chrono::floor<std::chrono::system_clock::duration>(time));
}

bool sync_to_disk(std::FILE* file) { return std::fflush(file) == 0 && fdatasync(fileno(file)) == 0; }

bool sync_to_disk(const std::string& path) {
  const OpenFile file = open_to_read(path);
  return file && fsync(fileno(file.get())) == 0;
}

// Succeeds on a file system that does not support locks.
bool try_lock(std::FILE* file) { return flock(fileno(file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

Registration try_lock_folder(const std::string& path) {
  OpenFile folder = stream_of(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), "rb");
  if (!folder || flock(fileno(folder.get()), LOCK_EX | LOCK_NB) != 0) return nullptr;
  return folder;
}

bool is_at(std::FILE* file, const std::string& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(fileno(file), &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

void close_on_exec(std::intptr_t socket) { fcntl(static_cast<int>(socket), F_SETFD, FD_CLOEXEC); }

bool is_terminal(std::FILE* file) { return isatty(fileno(file)) != 0; }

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

}  // namespace mayfly::detail
