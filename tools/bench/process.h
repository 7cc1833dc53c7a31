#pragma once

#include <mayfly/core/result.h>
#include <sys/types.h>

#include <functional>
#include <optional>
#include <stdexcept>
#include <type_traits>

namespace bench {

/// Of all threads, user and system.
double process_cpu_ms();
double thread_cpu_ms();
double resident_mib();

inline void require(const mayfly::Result<>& result) {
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
    return poll_bytes(&value, sizeof value) ? std::optional(value) : std::nullopt;
  }

 private:
  void send_bytes(const void* bytes, std::size_t size) const;
  [[nodiscard]] bool poll_bytes(void* bytes, std::size_t size) const;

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

}  // namespace bench
