#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>

#include "game.mayfly.h"
#include "mayfly/latency/interpolator.h"
#include "packets.h"
#include "room/room.h"
#include "session/client_session.h"
#include "support/byte_link.h"
#include "support/log.h"

namespace mayfly::detail {
namespace {

using namespace std::chrono_literals;

/// A room with no network, and its end of one client's link.
class RoomWithOneLink : public ::testing::Test {
 protected:
  RoomWithOneLink() {
    room.open().value();
    room.accept({link});
  }
  ~RoomWithOneLink() override { room.shut_down(); }

  void tick(std::string_view from_client) {
    clock->advance(20ms);
    link->receive(from_client, clock->now());
    room.scene().step();
  }

  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  Room room{game::schema(), {.loop = {.clock = clock}, .logger = Log::silent()}, *clock, {}};
  World& world = room.scene().world();
  std::shared_ptr<ByteLink> link = std::make_shared<ByteLink>("tcp://127.0.0.1:1");
};

/// bare_client, on a pair of pipes.
class BareClient {
 public:
  BareClient() {
    std::array<int, 2> input{};
    std::array<int, 2> output{};
    EXPECT_EQ(pipe2(input.data(), O_CLOEXEC) | pipe2(output.data(), O_CLOEXEC), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    std::string path = BARE_CLIENT;
    std::array<char*, 2> arguments{path.data(), nullptr};
    EXPECT_EQ(posix_spawn(&process_, path.c_str(), &actions, nullptr, arguments.data(), environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(input[0]);
    close(output[1]);
    input_.reset(fdopen(input[1], "wb"));
    output_.reset(fdopen(output[0], "rb"));
  }

  std::string exchange(const std::string& bytes) {
    EXPECT_TRUE(write_packet(input_.get(), bytes));
    return read_packet(output_.get()).value();
  }

  int finish() {
    input_.reset();
    int status = -1;
    waitpid(process_, &status, 0);
    return status;
  }

 private:
  pid_t process_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> input_{nullptr, std::fclose};
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> output_{nullptr, std::fclose};
};

TEST_F(RoomWithOneLink, AProgramWithOnlyTheSessionLibraryJoinsByPassingBytes) {
  const Entity counter = world.spawn(game::Health{});
  const Entity doomed = world.spawn(Position{});
  world.spawn(Position{});
  BareClient client;
  const auto run = [&] {
    for (int frame = 0; frame < 5; ++frame) tick(client.exchange(link->take_output()));
  };

  run();
  ASSERT_EQ(world.query<Connection>().count(), 1);
  for (const auto& [connection, details] : world.query<Connection>()) {
    EXPECT_EQ(details.join_payload, "bare");
    world.assign_authority<game::Health>(counter, connection);
  }
  run();
  EXPECT_EQ(world.get<game::Health>(counter).current, 3);

  world.destroy(doomed);
  run();
  EXPECT_EQ(world.get<game::Health>(counter).current, 2);
  EXPECT_EQ(client.finish(), 0);
}

TEST_F(RoomWithOneLink, TheClockAndInterpolationNeedNoGameTypes) {
  const Entity runner = world.spawn(Position{});
  const Subscription running =
      room.scene().on<UpdateFrame>([&](const Frame&) { world.write<Position>(runner).x += 1; });

  const auto client_link = std::make_shared<ByteLink>("the room");
  ClientSession session(*clock, std::make_shared<const SchemaModel>(""));
  session.connection().open({.open_link = [&](std::size_t) { return client_link; }}, {});
  const ServerClock& server_clock = session.start_clock();
  std::optional<Interpolator> interpolator;
  std::optional<Interpolator::State> state;
  const auto on_changes = [&](const ChangeSet& changes) {
    const RowRef row = changes.replica->find(world.id_of(runner).value, component_id<Position>).value();
    Row value;
    dequantise(changes.replica->type(row), changes.replica->view(row), value);
    if (!state) {
      interpolator.emplace(server_clock, RowBlender(changes.replica->type(row)), Interpolator::Options{});
      state.emplace(changes.tick, value.view(), false);
    }
    interpolator->receive(*state, changes.tick, value.view(), {});
    return Result<>();
  };

  for (int frame = 0; frame < 200; ++frame) {
    tick(client_link->take_output());
    client_link->receive(link->take_output(), clock->now());
    session.connection().update();
    session.receive({.on_changes = on_changes});
    session.advance_clock(20ms, {});
  }

  // The runner's x is the number of the tick.
  const auto drawn_at = [&](double alpha) {
    session.set_view(alpha);
    return std::bit_cast<double>(interpolator->draw(*state, {}, alpha).columns[0]);
  };
  const double early = drawn_at(0.25);
  EXPECT_NEAR(early, server_clock.view_tick(), 1e-6);
  EXPECT_NEAR(drawn_at(0.75) - early, 0.5, 0.01);
  EXPECT_NEAR(early, world.get<Position>(runner).x - 2, 2);
}

}  // namespace
}  // namespace mayfly::detail
