// The least a server can do on the four workloads: move, quantise to 1 cm, encode each change once,
// gather per client, one write per client on loopback TCP. No ECS, framing, authority or error handling.
// It has no decoder, and charges an assumed 24 bytes for entering a view and 2 for leaving it.
//   g++ -std=c++20 -O2 floor.cpp -o floor && ./floor broadcast|interest|sparse|rooms
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <numbers>
#include <string>
#include <vector>

using u32 = std::uint32_t;
using u64 = std::uint64_t;
constexpr double kPi = std::numbers::pi;
constexpr int kWarmup = 40, kTicks = 200, kCell = 50, kSide = 21;

double unit(u32 x) {
  x ^= x >> 16, x *= 0x7feb352d, x ^= x >> 15, x *= 0x846ca68b, x ^= x >> 16;
  return x / 4294967296.0;
}
double cpu_ms() {
  timespec t;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
  return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}
u32 zigzag(int v) { return (u32(v) << 1) ^ u32(v >> 31); }

struct Bits {
  std::vector<unsigned char> bytes = std::vector<unsigned char>(1 << 22);
  std::size_t size = 0;
  u64 pending = 0;
  int count = 0;
  void put(u64 value, int width) {
    pending |= value << count, count += width;
    std::memcpy(&bytes[size], &pending, 8);
    size += count >> 3, pending >>= count & ~7, count &= 7;
  }
  void clear() { size = pending = count = 0; }
};
struct Code {
  u32 bits;
  int width;
};
Code golomb(u32 v, int order) {  // Exp-Golomb, least significant bit first.
  v += 1u << order;
  const int top = std::bit_width(v) - 1, zeros = top - order;
  return {((v & ((1u << top) - 1)) << 1 | 1) << zeros, zeros + 1 + top};
}

std::vector<int> connect_clients(int clients) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t length = sizeof address;
  bind(listener, (sockaddr*)&address, length), listen(listener, 1024);
  getsockname(listener, (sockaddr*)&address, &length);
  if (fork() == 0) {
    const int poll = epoll_create1(0);
    for (int c = 0; c < clients; ++c) {
      const int s = socket(AF_INET, SOCK_STREAM, 0);
      connect(s, (sockaddr*)&address, length);
      epoll_event event{EPOLLIN, {.fd = s}};
      epoll_ctl(poll, EPOLL_CTL_ADD, s, &event);
    }
    static char sink[1 << 16];
    for (epoll_event events[256];;)
      for (int n = epoll_wait(poll, events, 256, -1); n-- > 0;)
        if (read(events[n].data.fd, sink, sizeof sink) <= 0) _exit(0);
  }
  std::vector<int> sockets(clients);
  const int on = 1;
  for (int& s : sockets)
    s = accept(listener, nullptr, nullptr), setsockopt(s, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return sockets;
}

int main(int, char** argv) {
  const std::string scenario = argv[1];
  const bool interest = scenario == "interest", sparse = scenario == "sparse", rooms = scenario == "rooms";
  const u32 n = interest ? 10'000 : sparse ? 100'000 : rooms ? 500 * 50 : 1'000, stride = sparse ? 100 : 1;
  const u32 clients = interest ? 200 : sparse ? 10 : rooms ? 500 * 4 : 100, words = (n + 63) / 64;
  rlimit files;
  getrlimit(RLIMIT_NOFILE, &files), files.rlim_cur = files.rlim_max, setrlimit(RLIMIT_NOFILE, &files);
  const std::vector<int> sockets = connect_clients(clients);

  std::vector<float> x(n), z(n);
  std::vector<double> heading(n), speed(n);
  std::vector<std::array<int, 4>> sent(n);  // Last x, z and their last steps, in centimetres.
  std::vector<Code> row(n);
  for (u32 i = 0; i < n; ++i) {
    x[i] = 1000 * unit(i * 4), z[i] = 1000 * unit(i * 4 + 1);
    heading[i] = 2 * kPi * unit(i * 4 + 2), speed[i] = 2 + 6 * unit(i * 4 + 3);
    sent[i] = {int(std::lrint(x[i] * 100.)), int(std::lrint(z[i] * 100.)), 0, 0};
  }
  std::vector<std::vector<u32>> cells(kSide * kSide);
  std::vector<std::vector<u64>> seen(clients, std::vector<u64>(words));
  std::vector<u64> near(words);
  const auto cell = [](float v) { return std::clamp(int(v / kCell), 0, kSide - 1); };

  Bits out;
  double total_ms = 0, move_ms = 0, bytes = 0, updates = 0;
  for (int tick = 0; tick < kWarmup + kTicks; ++tick) {
    if (tick == kWarmup) total_ms = move_ms = bytes = updates = 0;
    const double start = cpu_ms();
    const u32 first = (stride - tick % stride) % stride;
    for (u32 i = first; i < n; i += stride) {
      double h = heading[i] + 0.1 * (2 * unit(i * 65537 + tick) - 1);
      double nx = x[i] + speed[i] * 0.05 * std::cos(h), nz = z[i] + speed[i] * 0.05 * std::sin(h);
      if (nx < 0 || nx > 1000) nx = nx < 0 ? -nx : 2000 - nx, h = kPi - h;
      if (nz < 0 || nz > 1000) nz = nz < 0 ? -nz : 2000 - nz, h = -h;
      x[i] = nx, z[i] = nz, heading[i] = h;
    }
    move_ms += cpu_ms() - start;
    for (u32 i = first; i < n; i += stride) {
      auto& [qx, qz, dx, dz] = sent[i];
      const int nx = std::lrint(x[i] * 100.), nz = std::lrint(z[i] * 100.);
      const Code a = golomb(zigzag(nx - qx - dx), 1), b = golomb(zigzag(nz - qz - dz), 1);
      row[i] = {a.bits | b.bits << a.width, a.width + b.width};
      dx = nx - qx, dz = nz - qz, qx = nx, qz = nz;
    }
    if (interest) {
      for (auto& members : cells) members.clear();
      for (u32 i = 0; i < n; ++i) cells[cell(z[i]) * kSide + cell(x[i])].push_back(i);
    } else if (!rooms) {
      out.clear();
      for (u32 i = first; i < n; i += stride) {
        const Code gap = golomb(stride - 1, sparse ? 6 : 0);
        out.put(gap.bits, gap.width), out.put(row[i].bits, row[i].width);
      }
    }
    for (u32 c = 0; c < clients; ++c) {
      if (interest) {
        std::ranges::fill(near, 0);
        for (int r = cell(z[c] - 100); r <= cell(z[c] + 100); ++r)
          for (int k = cell(x[c] - 100); k <= cell(x[c] + 100); ++k)
            for (const u32 i : cells[r * kSide + k]) {
              const float dx = x[i] - x[c], dz = z[i] - z[c];
              near[i >> 6] |= u64(dx * dx + dz * dz <= 1e4f) << (i & 63);
            }
        out.clear();
        for (u32 w = 0; w < words; ++w) {
          for (u64 m = near[w] & seen[c][w]; m; m &= m - 1, ++updates) {
            const Code r = row[w * 64 + std::countr_zero(m)];
            out.put(u64(r.bits) << 1 | 1, r.width + 1);
          }
          out.size += 24 * std::popcount(near[w] & ~seen[c][w]) + 2 * std::popcount(seen[c][w] & ~near[w]);
        }
        seen[c].swap(near);
      } else if (rooms) {
        updates += 50;
        if (c % 4 == 0) out.clear();
        for (u32 i = c / 4 * 50; c % 4 == 0 && i < c / 4 * 50 + 50; ++i) out.put(row[i].bits, row[i].width);
      } else {
        updates += n / stride;
      }
      bytes += write(sockets[c], out.bytes.data(), out.size + 8);
    }
    total_ms += cpu_ms() - start;
    usleep(50'000);
  }
  for (const int s : sockets) close(s);
  wait(nullptr);
  std::printf("{\"scenario\":\"%s\",\"cpu_ms_per_tick\":%.3f,\"move_ms_per_tick\":%.3f,\"bytes_per_update\":%.2f}\n",
              scenario.c_str(), total_ms / kTicks, move_ms / kTicks, bytes / updates);
}
