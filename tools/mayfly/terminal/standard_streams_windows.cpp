#include <windows.h>

#include <chrono>
#include <future>
#include <memory>
#include <system_error>
#include <utility>

#include "platform/detached_thread.h"
#include "standard_streams.h"

// Windows cannot poll a console or a pipe for room, so threads do the calls that block.
namespace mayfly::tool {
namespace {

struct Transfer {
  std::string bytes;
  DWORD error = ERROR_SUCCESS;
};

template <class Work>
std::future<Transfer> start_transfer(Work work) {
  const auto task = std::make_shared<std::packaged_task<Transfer()>>(std::move(work));
  std::future<Transfer> outcome = task->get_future();
  detail::start_detached_thread([task] { (*task)(); });
  return outcome;
}

Transfer read_chunk() {
  std::string bytes(stream_chunk_bytes, '\0');
  DWORD size = 0;
  if (ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes.data(), stream_chunk_bytes, &size, nullptr) == 0)
    return {{}, GetLastError()};
  bytes.resize(size);
  return {std::move(bytes)};
}

Transfer write_all(std::string_view rest) {
  for (DWORD size = 0; !rest.empty(); rest.remove_prefix(size)) {
    if (WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), rest.data(), static_cast<DWORD>(rest.size()), &size, nullptr) == 0)
      return {{}, GetLastError()};
  }
  return {};
}

bool is_closed_pipe(DWORD error) { return error == ERROR_BROKEN_PIPE || error == ERROR_NO_DATA; }

}  // namespace

std::optional<std::string> read_input() {
  static std::future<Transfer> reading;
  if (!reading.valid()) reading = start_transfer(read_chunk);
  if (reading.wait_for(std::chrono::seconds::zero()) != std::future_status::ready) return "";
  Transfer read = reading.get();
  if (read.error != ERROR_SUCCESS && !is_closed_pipe(read.error))
    throw std::system_error(static_cast<int>(read.error), std::system_category(), "cannot read the input");
  if (read.bytes.empty()) return std::nullopt;
  return std::move(read.bytes);
}

Output::Output(const std::atomic<bool>& interrupted) : interrupted_(interrupted) {}

void Output::flush() {
  std::string bytes = std::exchange(buffer_, {});
  if (bytes.empty() || closed_) return;
  std::future<Transfer> writing = start_transfer([bytes = std::move(bytes)] { return write_all(bytes); });
  while (writing.wait_for(std::chrono::milliseconds{100}) != std::future_status::ready) {
    closed_ = interrupted_;
    if (closed_) return;
  }
  const DWORD error = writing.get().error;
  closed_ = error != ERROR_SUCCESS;
  if (closed_ && !is_closed_pipe(error)) error_ = error == ERROR_DISK_FULL ? ENOSPC : EIO;
}

}  // namespace mayfly::tool
