#include "process.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/resource.h>
#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <fstream>
#include <iostream>
#include <system_error>

namespace bench {
namespace {

double read_clock_ms(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

template <class T>
T checked(T result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

}  // namespace

double process_cpu_ms() { return read_clock_ms(CLOCK_PROCESS_CPUTIME_ID); }

double thread_cpu_ms() { return read_clock_ms(CLOCK_THREAD_CPUTIME_ID); }

double family_cpu_ms(pid_t parent) {
  clockid_t clock{};
  double total = clock_getcpuclockid(parent, &clock) == 0 ? read_clock_ms(clock) : 0;
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", parent));
  for (pid_t child = 0; children >> child;) total += family_cpu_ms(child);
  return total;
}

double resident_mib() {
  double all_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 0x1p20;
}

mayfly::ServerOptions quietly(mayfly::ServerOptions options) {
  options.logger = std::make_shared<spdlog::logger>("bench", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  options.logger->set_level(spdlog::level::warn);
  return options;
}

void Channel::send_bytes(const void* bytes, std::size_t size) const {
  checked(::send(socket_, bytes, size, MSG_NOSIGNAL), "the other process stopped early");
}

bool Channel::receive_bytes(void* bytes, std::size_t size, bool waits) const {
  const ssize_t received = recv(socket_, bytes, size, waits ? 0 : MSG_DONTWAIT);
  if (received < 0 && errno == EAGAIN) return false;
  if (received != static_cast<ssize_t>(size)) throw std::runtime_error("the other process stopped early");
  return true;
}

ChildProcess::ChildProcess(const std::function<void(const Channel&)>& work) {
  std::array<int, 2> sockets{};
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets.data()), "socketpair");
  id_ = checked(fork(), "fork");
  socket_ = sockets[id_ == 0 ? 1 : 0];
  close(sockets[id_ == 0 ? 0 : 1]);
  if (id_ != 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    work(channel());
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  _exit(0);
}

ChildProcess::~ChildProcess() {
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
  close(socket_);
}

}  // namespace bench
