#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <string_view>
#include <system_error>

#include "standard_streams.h"

namespace mayfly::tool {
namespace {

int poll_one(int descriptor, short events, int timeout_ms) {
  pollfd entry{descriptor, events, 0};
  return poll(&entry, 1, timeout_ms) > 0 ? entry.revents : 0;
}

bool is_passing(int error) { return error == EINTR || error == EAGAIN; }

}  // namespace

std::optional<std::string> read_input() {
  if (poll_one(STDIN_FILENO, POLLIN, 0) == 0) return "";
  std::string bytes(stream_chunk_bytes, '\0');
  const ssize_t size = read(STDIN_FILENO, bytes.data(), bytes.size());
  if (size == 0) return std::nullopt;
  if (size < 0 && !is_passing(errno)) throw std::system_error(errno, std::generic_category(), "cannot read the input");
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  return bytes;
}

Output::Output(const std::atomic<bool>& interrupted) : interrupted_(interrupted) {
  // SIGPIPE would kill the process without a clean disconnect.
  std::signal(SIGPIPE, SIG_IGN);
}

void Output::flush() {
  constexpr int timeout_ms = 100;
  for (std::string_view rest = buffer_; !rest.empty() && !closed_;) {
    if (poll_one(STDOUT_FILENO, POLLOUT, timeout_ms) == 0) {
      closed_ = interrupted_;
      continue;
    }
    // A writable pipe accepts this much without blocking.
    const ssize_t size = write(STDOUT_FILENO, rest.data(), std::min<std::size_t>(rest.size(), PIPE_BUF));
    if (size >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(size));
    } else if (!is_passing(errno)) {
      closed_ = true;
      error_ = errno == EPIPE ? 0 : errno;
    }
  }
  buffer_.clear();
  // Poll for a closed pipe, since an idle world may never cause another write.
  if ((poll_one(STDOUT_FILENO, 0, 0) & (POLLERR | POLLHUP)) != 0) closed_ = true;
}

}  // namespace mayfly::tool
