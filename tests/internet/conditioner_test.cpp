#include "net/conditioner.h"

#include "support/misuse.h"
#include "support/story.h"

namespace mayfly {
namespace {

class Conditioner : public ::testing::Test {
 protected:
  /// When each byte arrives, of those that are sent in equal parts every 10 ms.
  std::vector<Duration> arrivals(const LinkConditions& conditions, int parts, int part_size, bool is_incoming = false) {
    const std::unique_ptr<detail::Network> near = detail::with_conditions(detail::add_machine(rig), conditions);
    const std::unique_ptr<detail::Network> far = detail::add_machine(rig);
    std::shared_ptr<detail::Link> to;
    const auto listener = far->listen({"tcp", "127.0.0.1", 0}, [&](const auto& link) { to = link; });
    std::shared_ptr<detail::Link> from = near->connect(listener->url);
    far->poll();
    if (is_incoming) std::swap(from, to);
    std::string sent;
    std::string received;
    std::vector<Duration> times;
    for (int millisecond = 0; millisecond < 20'000 && !to->end; ++millisecond) {
      if (millisecond % 10 == 0 && millisecond / 10 < parts) {
        sent.append(part_size, static_cast<char>(millisecond / 10));
        from->output.append(std::string_view(sent).substr(sent.size() - part_size));
        from->flush();
      }
      near->poll();
      far->poll();
      received += to->input.view();
      times.resize(received.size(), std::chrono::milliseconds{millisecond});
      to->input.consume(to->input.size());
      rig.advance(1ms);
    }
    EXPECT_TRUE(sent.starts_with(received));
    return times;
  }

  Rig rig{game::schema(), {.logger = Log::silent()}};
};

TEST_F(Conditioner, DelayAndBandwidthApplyEachWay) {
  for (const bool is_incoming : {false, true}) {
    EXPECT_THAT(arrivals({.delay = 80ms}, 2, 1, is_incoming), ElementsAre(80ms, 90ms));
    const std::vector<Duration> times = arrivals({.bytes_per_second = 10'000}, 1, 100'000, is_incoming);
    ASSERT_EQ(times.size(), 100'000U);
    EXPECT_EQ(times.front(), 140ms);
    EXPECT_EQ(times.back(), 10s);
  }
}

TEST_F(Conditioner, JitterStaysInItsRangeAndRepeatsWithItsSeed) {
  const std::vector<Duration> times = arrivals({.delay = 20ms, .jitter = 9ms, .seed = 1}, 500, 1);
  std::set<Duration> delays;
  for (int index = 0; index < 500; ++index) delays.insert(times.at(index) - index * 10ms);
  EXPECT_GE(*delays.begin(), 20ms);
  EXPECT_EQ(*delays.rbegin(), 29ms);
  EXPECT_GE(delays.size(), 9U);
  EXPECT_EQ(times, arrivals({.delay = 20ms, .jitter = 9ms, .seed = 1}, 500, 1));
  EXPECT_NE(times, arrivals({.delay = 20ms, .jitter = 9ms, .seed = 2}, 500, 1));
}

TEST_F(Conditioner, AStallLosesNothingAndACutEndsTheLink) {
  const std::vector<Duration> times = arrivals({.stall_every = 2s, .stall_length = 500ms}, 1000, 1);
  ASSERT_EQ(times.size(), 1000U);
  int stalls = 0;
  for (std::size_t index = 1; index < times.size(); ++index) stalls += times[index] - times[index - 1] >= 500ms ? 1 : 0;
  EXPECT_THAT(stalls, ::testing::AllOf(::testing::Ge(2), ::testing::Le(7)));
  EXPECT_THAT(arrivals({.cut_every = 2s}, 1000, 1).size(), ::testing::AllOf(::testing::Ge(100U), ::testing::Le(301U)));
}

TEST(ConditionedGame, ItSurvivesAllOfThemOnEitherSideAndItsGoodbyeArrives) {
  const LinkConditions bad{50ms, 30ms, 20'000, 2s, 300ms, 3s, 7};
  for (const bool is_on_server : {true, false}) {
    Rig rig(game::schema(), {.link_conditions = is_on_server ? bad : LinkConditions{}});
    const Entity entity = rig.server().world().spawn(Health{});
    Client& client = rig.join({.link_conditions = is_on_server ? LinkConditions{} : bad});
    Tape<ReceivedEvents<Damaged>> events(client);
    Tape<Disconnected> ends(rig.server());
    int ticks_offline = 0;
    for (int tick = 0; tick < 1500; ++tick) {
      rig.server().world().emit(entity, Damaged{tick});
      rig.tick();
      ticks_offline += client.state() == ClientState::Reconnecting ? 1 : 0;
    }
    EXPECT_GT(ticks_offline, 20);
    ASSERT_TRUE(rig.run_until([&] { return events.seen.size() == 1500; }));
    EXPECT_EQ(events.seen.back().amount, 1499);
    client.disconnect();
    ASSERT_TRUE(rig.run_until([&] { return !ends.seen.empty(); }));
    EXPECT_EQ(ends.seen[0].reason, DisconnectReason::ClientLeft);
  }
  EXPECT_MISUSE(Client(game::schema(), {.link_conditions = {.delay = -1ms}}), "from 0 to 24 hours");
}

}  // namespace
}  // namespace mayfly
