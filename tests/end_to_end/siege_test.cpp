// A server in a process of its own, under a memory cap, with honest clients among every kind of bad one.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <list>
#include <thread>

#include "end_to_end/transports.h"
#include "mayfly/wire.pb.h"
#include "net/descriptor_limit.h"
#include "net/tls.h"
#include "net/websocket.h"
#include "protocol/message_stream.h"
#include "support/framed.h"
#include "support/keys.h"
#include "support/story.h"

namespace mayfly {
namespace {

using std::chrono::steady_clock;

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
/// With no limit on buffers, the liars alone would fill twice as much.
constexpr std::size_t memory_cap = 384 * mebibyte;

/// On top of what the fork has inherited, which is much if other tests have run in this process.
[[maybe_unused]] void cap_memory() {
  const std::string status = test::ScratchFolder::read("/proc/self/status");
  const std::string_view label = "VmData:";
  const std::size_t bytes = std::stoul(status.substr(status.find(label) + label.size())) * 1024 + memory_cap;
  const rlimit cap{bytes, bytes};
  setrlimit(RLIMIT_DATA, &cap);
}

/// Counts ticks in a value and in events, and sends enough to fill the sockets of those who do not read.
[[noreturn]] void serve(ServerOptions options, int url_pipe) noexcept {
  constexpr unsigned longest_life_seconds = 110;
  alarm(longest_life_seconds);
#ifndef __SANITIZE_ADDRESS__
  cap_memory();
#endif
  Server server(game::schema(), std::move(options));
  World& world = server.world();
  const Entity counter = world.spawn(Health{}, Bag{});
  const Subscription answering = answer_with_double<Ping>(server);
  const Subscription counting = server.scene().on<UpdateFrame>([&](const UpdateFrame&) {
    const int tick = ++world.write<Health>(counter).current;
    world.emit(counter, Damaged{tick});
    world.write<Bag>(counter).label.assign(4000, static_cast<char>('a' + tick % 26));
    // One that is dropped hears no goodbye, so only the server can say why.
    for (const auto& [entity, connection, end] : world.query<Connection, Disconnected>()) {
      if (connection.identity.name != "eve" && end.reason != DisconnectReason::ServerShutDown)
        std::cerr << connection.identity.name << " is gone: " << end.message << '\n';
    }
  });
  if (!server.listen() || write(url_pipe, server.url().data(), server.url().size()) < 0) _exit(1);
  _exit(server.run() ? 0 : 1);
}

/// It sends `opening`, then `filler` for ever, at most `pace` bytes in a step; and it comes back when it is closed.
struct Habit {
  int count;
  std::string opening{};
  std::string filler{};
  std::size_t pace = 0;
  bool reads = true;
  /// Below the encryption of tls://. QuicLinks has the tests of stalled handshakes and junk packets.
  bool is_raw = false;
};

/// It has a thread of its own, as bad clients have machines. Taking turns with it, the honest would always send just
/// as it had filled a QUIC server's socket.
class Mob {
 public:
  Mob(const std::string& url, const Keys& keys, std::vector<Habit> habits)
      : url_(*detail::Url::parse(url)),
        tls_(*detail::Tls::for_client({.fingerprint = keys.fingerprint})),
        habits_(std::move(habits)) {
    for (const Habit& habit : habits_) members_.insert(members_.end(), habit.count, {&habit});
    thread_ = std::jthread([this](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(10ms)) step();
    });
  }

  std::atomic<std::uint64_t> bytes_sent = 0;
  std::atomic<int> arrival_count = 0;

 private:
  struct Member {
    const Habit* habit;
    std::shared_ptr<detail::Link> link{};
    std::string_view rest{};
  };

  void step() {
    network_->poll();
    int arrivals_left = 40;
    for (Member& member : members_) {
      if (member.link && member.link->end) std::exchange(member.link, nullptr)->abort();
      if (!member.link && arrivals_left-- > 0) arrive(member);
      if (member.link) act(member);
    }
    std::ranges::rotate(members_, members_.begin() + 41);
    bytes_sent = network_->total_traffic().bytes_sent;
  }

  void arrive(Member& member) {
    member.link = network_->connect(url_, &tls_);
    if (url_.is_tls_stream() && !member.habit->is_raw) member.link = tls_.connect(member.link, url_.host);
    if (url_.is_websocket() && !member.habit->is_raw) member.link = detail::connect_websocket(member.link, url_);
    member.rest = member.habit->opening;
    ++arrival_count;
  }

  static void act(Member& member) {
    detail::Link& link = *member.link;
    do {
      if (member.habit->reads) link.input.consume(link.input.size());
    } while (link.decode() != 0);
    link.resume_reading();
    if (link.unsent_bytes() != 0) return;
    if (member.rest.empty()) member.rest = member.habit->filler;
    const std::string_view bytes = member.rest.substr(0, member.habit->pace);
    member.rest.remove_prefix(bytes.size());
    link.output.append(bytes);
    link.flush();
  }

  std::unique_ptr<detail::Network> network_ = detail::make_socket_network();
  detail::Url url_;
  detail::Tls tls_;
  std::vector<Habit> habits_;
  std::vector<Member> members_;
  std::jthread thread_;
};

/// Most have a good token, and so get as far as any cheater can.
std::vector<Habit> bad_habits(const Keys& keys) {
  using detail::MessageKind;
  wire::Hello hello;
  hello.set_protocol_version(detail::protocol_version);
  hello.set_token(keys.token("eve"));
  hello.set_can_resume(true);
  const std::string joining =
      "MFLY" + framed(MessageKind::Hello, hello.SerializeAsString()) + framed(MessageKind::Ready, {});
  const auto repeated = [](const std::string& bytes) {
    std::string all;
    while (all.size() < 60'000) all += bytes;
    return all;
  };
  wire::PeerFrame requests;
  for (int count = 0; count < 5000; ++count) requests.add_requests()->set_command(1);
  const std::string heartbeat = framed(MessageKind::Heartbeat, {});
  return {// Half open, and a byte at a time before and after the handshake.
          {.count = 600, .is_raw = true},
          {.count = 50, .opening = "MFLY\x02\xff\xff\x03", .filler = "x", .pace = 1},
          {.count = 20, .opening = joining, .filler = heartbeat, .pace = 1},
          // Floods.
          {.count = 4, .filler = repeated("junk"), .pace = 60'000, .is_raw = true},
          {.count = 4, .opening = joining, .filler = repeated(heartbeat), .pace = 60'000},
          {.count = 4, .opening = joining, .filler = repeated(framed(MessageKind::PeerFrame, {})), .pace = 60'000},
          {.count = 4,
           .opening = joining,
           .filler = framed(MessageKind::PeerFrame, requests.SerializeAsString()),
           .pace = 60'000},
          // Lengths that lie: far over the limit, and just under it for a message that never ends.
          {.count = 4, .opening = joining + "\x07\xff\xff\xff\xff\xff\xff\x7f", .pace = 60'000},
          {.count = 200, .opening = joining + "\x07\xff\xff\xff\x01" + std::string(4'000'000, 'x'), .pace = 200'000},
          // Never reading.
          {.count = 20, .opening = joining, .filler = heartbeat, .pace = 1000, .reads = false}};
}

struct HonestPlayer {
  HonestPlayer(const std::string& url, const Keys& keys, int number)
      : client(game::schema(), {.url = url,
                                .token = keys.token(std::to_string(number)),
                                .trust = {.fingerprint = keys.fingerprint},
                                .reconnect_for = {}}) {
    EXPECT_TRUE(client.connect());
  }

  void step(bool asks) {
    if (asks && client.synchronized() && responses.seen.size() == asked)
      client.world().request<Ping>({static_cast<int>(asked++)}, {.timeout = 1min});
    client.step();
  }

  void expect_all_was_right() {
    ASSERT_TRUE(ends.seen.empty()) << ends.seen.front().message;
    ASSERT_GT(events.seen.size(), 20U);
    for (std::size_t index = 1; index < events.seen.size(); ++index)
      ASSERT_EQ(events.seen[index].amount, events.seen[index - 1].amount + 1);
    const int tick = events.seen.back().amount;
    EXPECT_EQ(client.world().get<Health>(client.world().entity_with({1})).current, tick);
    EXPECT_EQ(client.world().get<Bag>(client.world().entity_with({1})).label,
              std::string(4000, static_cast<char>('a' + tick % 26)));
    for (const auto& response : responses.seen) EXPECT_EQ(response.response.value, 2 * response.request.value);
  }

  Client client;
  Tape<Disconnected> ends{client};
  Tape<ReceivedEvents<Damaged>> events{client};
  Tape<CommandResponses<Ping>> responses{client};
  std::size_t asked = 0;
};

class Siege : public TransportTest {};

TEST_P(Siege, HonestClientsStayConnectedAndCorrectAndMemoryStaysBounded) {
  detail::raise_descriptor_limit();
  const Keys keys;
  const ServerOptions options{.loop = {.frames_per_second = 20},
                              .tokens = keys.policy(),
                              .second_login = SecondLogin::Allow,
                              .limits = {.max_pending_handshakes = 512, .max_buffered_bytes = 48 * mebibyte},
                              .logger = Log::silent()};
  std::array<int, 2> url_pipe{};
  ASSERT_EQ(pipe(url_pipe.data()), 0);
  const pid_t server = fork();
  if (server == 0) serve(keys.over(GetParam(), options), url_pipe[1]);
  close(url_pipe[1]);
  std::string url(100, '\0');
  url.resize(read(url_pipe[0], url.data(), url.size()));

  // It gives the honest an address of their own.
  const std::unique_ptr<Relay> relay = make_relay(url, "127.0.0.2");
  std::list<HonestPlayer> players;
  std::optional<Mob> mob(std::in_place, url, keys, bad_habits(keys));
  const auto started = steady_clock::now();
  // One is there from the start, and the others join in the thick of it.
  while (steady_clock::now() - started < 15s ||
         (mob->bytes_sent < 2 * memory_cap && steady_clock::now() - started < 70s)) {
    if (players.size() < 4 && steady_clock::now() - started >= 3s * players.size())
      players.emplace_back(relay->url(), keys, players.size());
    for (HonestPlayer& player : players) player.step(/*asks=*/true);
    players.front().client.wait(10ms);
    relay->step();
  }
  const Seconds length = steady_clock::now() - started;
  EXPECT_GE(mob->bytes_sent, 2 * memory_cap);
  std::cout << mob->arrival_count << " bad connections sent " << mob->bytes_sent / mebibyte << " MiB in "
            << length.count() << " s, and the server ran " << players.front().events.seen.size() << " ticks\n";
  mob.reset();
  for (HonestPlayer& player : players) {
    while (player.responses.seen.size() < player.asked && player.ends.seen.empty()) {
      player.client.wait(1ms);
      relay->step();
      player.step(/*asks=*/false);
    }
    player.expect_all_was_right();
  }

  kill(server, SIGTERM);
  int status = 0;
  rusage usage{};
  wait4(server, &status, 0, &usage);
  EXPECT_EQ(status, 0);
  std::cout << "its peak was " << usage.ru_maxrss / 1024 << " MiB\n";
}

RUN_ON_EACH_TRANSPORT(Siege);

}  // namespace
}  // namespace mayfly
