#include "bots/bot_group.h"

#include "support/story.h"

namespace mayfly {
namespace {

using ::testing::Pair;

class Bots : public ::testing::Test {
 protected:
  void start(tool::BotOptions options) {
    bots.emplace(*machine, *detail::Destination::make(rig.server().url(), {}), std::move(options));
  }

  [[nodiscard]] bool run_until(const std::function<bool()>& done) {
    return rig.run_until([&] { return bots->step(), done(); }, 200s);
  }

  const tool::BotStats& finish() {
    EXPECT_TRUE(run_until([this] { return bots->is_over(); }));
    return bots->stats();
  }

  static Result<Identity> refuse_the_third(const JoinRequest& request) {
    if (request.payload == "bot-3") return Error{ErrorCode::PermissionDenied, "not \x1b[31myou"};
    return grant_what_is_asked(request);
  }

  Log log;
  Rig rig{game::schema(), {.authenticate = refuse_the_third, .logger = log.logger()}};
  World& world = rig.server().world();
  std::unique_ptr<detail::Network> machine = detail::add_machine(rig);
  std::optional<tool::BotGroup> bots;
};

TEST_F(Bots, TheyMeasureJoinsRoundTripsAndBytes) {
  const Entity talker = world.spawn(Bag{.label = std::string(50'000, 'x')}, Metadata{});
  const Subscription talking = rig.server().scene().on<UpdateFrame>([&](const UpdateFrame& frame) {
    world.write<Metadata>(talker).name.assign(1000, static_cast<char>('a' + frame.number % 26));
  });
  Tape<Disconnected> ends(rig.server());
  start({.count = 5, .duration = 2s});
  const tool::BotStats& stats = finish();
  rig.tick(2);

  EXPECT_EQ(stats.join_times.count(), 5U);
  EXPECT_EQ(stats.join_times.milliseconds_at(1), 40) << "a tick for the welcome, and one for the world";
  EXPECT_EQ(stats.round_trips.milliseconds_at(1), 20);
  EXPECT_NEAR(stats.bytes_received / stats.time_connected.count(), 51'000, 1'000) << "1,000 bytes at 50 Hz";
  EXPECT_GT(stats.join_bytes, 5U * 51'000);
  EXPECT_THAT(stats.failures, IsEmpty());
  ASSERT_EQ(ends.seen.size(), 5U);
  EXPECT_EQ(ends.seen[4].reason, DisconnectReason::ClientLeft);
}

TEST_F(Bots, EachHasItsOwnPayloadAndFailuresAreCountedByCause) {
  start({.client = {.join_payload = "bot-{n}"}, .count = 4});
  ASSERT_TRUE(run_until([&] { return bots->stats().join_times.count() == 3; }));
  rig.server().close();
  const tool::BotStats& stats = finish();
  EXPECT_THAT(stats.failures,
              ElementsAre(Pair(HasSubstr("Refused (not "), 1), Pair("ServerShutDown (the server shut down)", 3)));
  EXPECT_THAT(to_table(stats), HasSubstr("joined      3 of 4\n"));
  EXPECT_THAT(to_table(stats) + to_json_line(stats), ::testing::Not(HasSubstr("\x1b")));
}

TEST_F(Bots, TheyHandAuthorityBackAtOnce) {
  const Entity entity = world.spawn(Health{});
  start({});
  ASSERT_TRUE(run_until([&] { return bots->stats().join_times.count() == 1; }));
  for (const auto& [connection, details] : world.query<Connection>())
    world.assign_authority<Health>(entity, connection);
  ASSERT_TRUE(run_until([&] { return !world.has_authority<Health>(entity); }));
  world.assign_authority<Health>(entity, world.connection());
  const TimePoint asked = rig.now();
  ASSERT_TRUE(run_until([&] { return world.has_authority<Health>(entity); }));
  EXPECT_LE(rig.now() - asked, 60ms);
}

TEST_F(Bots, APausedServerDoesNotKeepThemForEver) {
  rig.server().scene().loop().pause();
  start({.count = 2});
  EXPECT_THAT(finish().failures, ElementsAre(Pair("TimedOut (joining took over a minute)", 2)));
}

TEST_F(Bots, AFrozenServerShowsInTheRoundTrips) {
  start({.count = 2, .duration = 5s});
  ASSERT_TRUE(run_until([&] { return bots->stats().round_trips.count() > 10; }));
  rig.server().scene().loop().pause();
  EXPECT_GT(finish().round_trips.milliseconds_at(0.99), 4000);
}

TEST_F(Bots, OneThatHasNotJoinedByTheEndHasFailed) {
  start({});
  bots->step();
  bots->leave();
  EXPECT_THAT(bots->stats().failures, ElementsAre(Pair("still joining", 1)));
}

TEST(Histogram, APercentileIsOneOfTheValues) {
  tool::Histogram times;
  for (int milliseconds = 200; milliseconds >= 1; --milliseconds) times.add(milliseconds * 1ms);
  EXPECT_EQ(times.milliseconds_at(0.5), 100);
  EXPECT_EQ(times.milliseconds_at(0.99), 198);
  EXPECT_EQ(times.milliseconds_at(1), 200);
}

}  // namespace
}  // namespace mayfly
