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

/// The ids that a client sees arrive, in order, while enough entities move for the threads to share the spatial index.
std::vector<std::uint64_t> arrivals_among_many(std::uint32_t seed, int send_threads) {
  Log log;
  Rig rig(game::schema(), {.send_threads = send_threads, .logger = log.logger()});
  World& world = rig.server().world();
  Dice dice(seed);
  for (int count = 0; count < 13'000; ++count)
    world.spawn(Position{.x = 1.0 * dice.below(3000), .z = 1.0 * dice.below(3000)});
  Client& client = rig.join();
  rig.server().set_interest(rig.connection_of(client), {{.constraint = {.sphere = Sphere{1400, {1500, 0, 1500}}}}});
  rig.tick(3);

  std::vector<std::uint64_t> arrivals;

  for (int tick = 0; tick < 20; ++tick) {
    Rig::frame(rig.server(), [&](World&) {
      for (auto [entity, position] : world.query<Write<Position>>()) {
        position.x += dice.one_in(50) ? dice.below(200) - 100 : dice.below(5) - 2;
        position.z += 0.5;
      }
    });
    Rig::frame(client, [&](World& view) {
      for (auto [entity, added] : view.query<EntityAdded>()) arrivals.push_back(view.id_of(entity).value);
    });
  }
  rig.tick(2);
  EXPECT_THAT(rig.differences(client), ::testing::IsEmpty());
  return arrivals;
}

TEST(Threads, TheyShareTheSpatialIndexWithTheSameResult) {
  for (const std::uint32_t seed : seeds(2)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const std::vector<std::uint64_t> alone = arrivals_among_many(seed, 1);
    ASSERT_GT(alone.size(), 100U);
    EXPECT_EQ(alone, arrivals_among_many(seed, 3));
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
