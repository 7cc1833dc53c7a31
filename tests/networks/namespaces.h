#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <string>

namespace mayfly::test {

/// Hosts with networks of their own. The calling thread, and what it starts, is on one of them at a time.
class NetworkNamespaces {
 public:
  NetworkNamespaces() = default;
  NetworkNamespaces(const NetworkNamespaces&) = delete;
  NetworkNamespaces& operator=(const NetworkNamespaces&) = delete;
  ~NetworkNamespaces() {
    // It fails in a user namespace, which leaves later tests the last host's loopback.
    setns(original_, CLONE_NEWNET);
    close(original_);
    for (const auto& [name, descriptor] : hosts_) close(descriptor);
  }

  /// Makes a host and moves to it. False if this process may not.
  [[nodiscard]] bool add(const std::string& host) {
    if (unshare(CLONE_NEWNET) != 0 && !(become_root() && unshare(CLONE_NEWNET) == 0)) return false;
    hosts_[host] = open_current();
    std::ofstream("/proc/sys/net/ipv6/conf/default/accept_dad") << 0;
    return try_ip("link set lo up");
  }

  /// Joins two hosts with a cable. On each, the interface has the other's name.
  void connect(const std::string& first, const std::string& second) {
    ip(first, "link add name " + second + " type veth peer name " + first + " netns /proc/" + std::to_string(getpid()) +
                  "/fd/" + std::to_string(hosts_.at(second)));
    ip(first, "link set dev " + second + " up");
    ip(second, "link set dev " + first + " up");
  }

  void enter(const std::string& host) { ASSERT_EQ(setns(hosts_.at(host), CLONE_NEWNET), 0); }

  /// Moves to the host, and runs iproute2's command there.
  void ip(const std::string& host, const std::string& arguments) {
    enter(host);
    ASSERT_FALSE(::testing::Test::HasFatalFailure());
    ASSERT_TRUE(try_ip(arguments)) << arguments;
  }

 private:
  static int open_current() { return open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC); }

  static bool try_ip(const std::string& arguments) {
    return std::system(("PATH=$PATH:/usr/sbin:/sbin ip " + arguments).c_str()) == 0;
  }

  static bool become_root() {
    const uid_t user = geteuid();
    if (unshare(CLONE_NEWUSER) != 0) return false;
    return static_cast<bool>(std::ofstream("/proc/self/uid_map") << "0 " + std::to_string(user) + " 1" << std::flush);
  }

  int original_ = open_current();
  std::map<std::string, int> hosts_;
};

}  // namespace mayfly::test
