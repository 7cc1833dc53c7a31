#pragma once

#include <mayfly/core/result.h>
#include <sys/types.h>

#include <mayfly/server.h>
#include <array>
#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace bench {

/// Of all threads, user and system.
double process_cpu_ms();
double thread_cpu_ms();
double resident_mib();

inline double in_milliseconds(std::chrono::steady_clock::duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

/// With a logger that gives only warnings.
mayfly::ServerOptions quietly(mayfly::ServerOptions options);

/// The first thing that a server says to the process of its clients.
struct Listening {
  static Listening at(const std::string& url) {
    Listening listening{};
    url.copy(listening.url.data(), listening.url.size() - 1);
    return listening;
  }

  std::array<char, 64> url;
};

template <class T>
void require(const mayfly::Result<T>& result) {
  if (!result) throw std::runtime_error(result.error().message);
}

/// One end of the line between two processes. It throws if the other has gone.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}

  template <class T>
  void send(const T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    send_bytes(&value, sizeof value);
  }

  /// Does not wait.
  template <class T>
  [[nodiscard]] std::optional<T> poll() const {
    T value{};
    return receive_bytes(&value, sizeof value, /*waits=*/false) ? std::optional(value) : std::nullopt;
  }

  template <class T>
  [[nodiscard]] T receive() const {
    T value{};
    receive_bytes(&value, sizeof value, /*waits=*/true);
    return value;
  }

 private:
  void send_bytes(const void* bytes, std::size_t size) const;
  bool receive_bytes(void* bytes, std::size_t size, bool waits) const;

  int socket_;
};

/// Runs `work` in a new process, which ends with this object or with this process.
class ChildProcess {
 public:
  explicit ChildProcess(const std::function<void(const Channel&)>& work);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  [[nodiscard]] Channel channel() const { return Channel(socket_); }

 private:
  pid_t id_;
  int socket_;
};

/// In a process of its own, so that what one run has allocated does not count for the next.
template <class Work>
auto run_apart(Work work) {
  const ChildProcess process([&](const Channel& parent) { parent.send(work()); });
  return process.channel().receive<decltype(work())>();
}

inline void remove_store(const std::string& file) {
  for (const char* ending : {"", "-wal", "-shm", ".commit"}) std::filesystem::remove(file + ending);
}

}  // namespace bench
