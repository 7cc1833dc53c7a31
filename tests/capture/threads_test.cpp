#include <mayfly/client.h>

#include <deque>

#include "capture/random_session.h"
#include "capture/viewer.h"
#include "support/misuse.h"

namespace mayfly {
namespace {

/// Every tick that each client received, and the server's own record of each tick.
std::vector<std::string> bytes_out(std::uint32_t seed, int send_threads) {
  const test::ScratchFolder folder;
  const RandomSession session(seed, 0, send_threads);
  std::vector<std::string> ticks;
  for (const char* name : {"server", "slow", "even", "fast"}) {
    detail::Playback playback(RandomSession::file_of(name));
    while (const capture::Record* record = playback.next()) {
      if (record->has_received() || record->has_server_tick()) ticks.push_back(record->SerializeAsString());
    }
  }
  return ticks;
}

TEST(Threads, TheBytesAreTheSameWithAnyNumber) {
  for (const std::uint32_t seed : seeds(6)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const std::vector<std::string> alone = bytes_out(seed, 1);
    ASSERT_GT(alone.size(), 500U);
    EXPECT_TRUE(alone == bytes_out(seed, 2 + static_cast<int>(seed % 3)));
  }
}

TEST(Threads, TheirNumberIsChecked) { EXPECT_MISUSE(Server(game::schema(), {.send_threads = 0}), "send_threads"); }

// On real sockets, which fill up until the server gives up on each client in the same few ticks.
TEST(Threads, StalledClientsAreDroppedSideBySide) {
  Log log;
  Server server(game::schema(), {.url = "tcp://127.0.0.1:0",
                                 .timeout = 1h,
                                 .limits = {.max_queued_bytes = 1024},
                                 .send_threads = 4,
                                 .logger = log.logger()});
  ASSERT_TRUE(server.listen());
  const Entity loud = server.world().spawn(Bag{}, Health{});
  std::vector<DisconnectReason> ends;
  std::deque<Client> clients;
  while (clients.size() < 8) {
    ASSERT_TRUE(
        clients
            .emplace_back(game::schema(), ClientOptions{.url = server.url(), .timeout = 1h, .max_unread_bytes = 1024})
            .connect());
  }
  for (int step = 0; step < 20'000 && ends.size() < clients.size(); ++step) {
    server.wait(1ms);
    Rig::frame(server, [&](World& world) {
      for (const auto& [connection, end] : world.query<Disconnected>()) ends.push_back(end.reason);
      // An event brings its entity's updates with it, so they cannot be merged.
      world.write<Bag>(loud).label.assign(100'000, static_cast<char>('a' + step % 26));
      world.emit(loud, Damaged{});
    });
  }
  EXPECT_EQ(ends, std::vector(clients.size(), DisconnectReason::LimitExceeded));
}

}  // namespace
}  // namespace mayfly
