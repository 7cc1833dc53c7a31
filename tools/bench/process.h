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

/// User and system CPU time of all threads.
double process_cpu_ms();
double thread_cpu_ms();
/// That of another process and its children.
double family_cpu_ms(pid_t parent);
double resident_mib();

inline double in_milliseconds(std::chrono::steady_clock::duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

/// Adds a logger that shows only warnings and errors.
mayfly::ServerOptions quietly(mayfly::ServerOptions options);

/// The first message from the server process to the client process.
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

/// One end of a socket pair between two processes. Throws if the other process has exited.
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

/// Runs `work` in a child process, which is killed when this object is destroyed or this process exits.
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

/// Runs `work` in its own process, so that one run's allocations do not count towards the next.
template <class Work>
auto run_in_child(Work work) {
  const ChildProcess process([&](const Channel& parent) { parent.send(work()); });
  return process.channel().receive<decltype(work())>();
}

inline void remove_store(const std::string& file) {
  for (const char* ending : {"", "-wal", "-shm", ".commit"}) std::filesystem::remove(file + ending);
}

}  // namespace bench
