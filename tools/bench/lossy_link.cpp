#include "lossy_link.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <deque>
#include <random>
#include <string>
#include <system_error>

namespace bench {
namespace {

int checked(int outcome, const char* what) {
  if (outcome < 0) throw std::system_error(errno, std::generic_category(), what);
  return outcome;
}

void carry(const std::stop_token& stop, int from, int to, LossyLink::Conditions conditions, unsigned seed) {
  using std::chrono::steady_clock;
  std::mt19937 random(seed);
  std::deque<std::pair<steady_clock::time_point, std::string>> packets;
  std::array<char, 2048> buffer{};
  while (!stop.stop_requested()) {
    const std::chrono::nanoseconds wait =
        packets.empty() ? conditions.delay : packets.front().first - steady_clock::now();
    const timespec timeout{0, std::max<long>(wait.count(), 0)};
    pollfd readable{from, POLLIN, 0};
    if (ppoll(&readable, 1, &timeout, nullptr) > 0) {
      const ssize_t size = read(from, buffer.data(), buffer.size());
      if (size > 0 && !std::bernoulli_distribution(conditions.loss)(random))
        packets.emplace_back(steady_clock::now() + conditions.delay, std::string(buffer.data(), size));
    }
    for (; !packets.empty() && packets.front().first <= steady_clock::now(); packets.pop_front())
      std::ignore = write(to, packets.front().second.data(), packets.front().second.size());
  }
}

}  // namespace

int move_to_own_network(const char* address) {
  checked(unshare(CLONE_NEWNET), "cannot make a network namespace, which takes root or `unshare --map-root-user`");
  const int device = checked(open("/dev/net/tun", O_RDWR | O_CLOEXEC), "cannot open /dev/net/tun");
  ifreq request{};
  request.ifr_flags = IFF_TUN | IFF_NO_PI;
  checked(ioctl(device, TUNSETIFF, &request), "cannot make a TUN device");

  const int control = checked(socket(AF_INET, SOCK_DGRAM, 0), "cannot make a socket");
  for (const auto& [setting, text] : {std::pair(SIOCSIFADDR, address), {SIOCSIFNETMASK, "255.255.255.0"}}) {
    const sockaddr_in value{AF_INET, 0, {inet_addr(text)}, {}};
    std::memcpy(&request.ifr_addr, &value, sizeof value);
    checked(ioctl(control, setting, &request), "cannot give a TUN device its address");
  }
  request.ifr_flags = IFF_UP;
  checked(ioctl(control, SIOCSIFFLAGS, &request), "cannot bring a TUN device up");
  close(control);
  return device;
}

LossyLink::LossyLink(int first_device, int second_device, Conditions conditions)
    : first_way_(carry, first_device, second_device, conditions, 1),
      second_way_(carry, second_device, first_device, conditions, 2) {}

}  // namespace bench
