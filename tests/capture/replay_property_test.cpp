// Random sessions, captured on every peer, and then replayed, sought, compared and re-run.

#include "capture/random_session.h"
#include "capture/viewer.h"

namespace mayfly {
namespace {

/// Does what the recorded client never did, none of which may show.
void make_mischief(World& world) {
  for (const auto& [entity, health] : world.query<Write<Health>>()) {
    health.current += 1000;
    world.emit(entity, Damaged{77}, {.echo = true});
    world.delay_handover<Health>(entity);
    world.request<Heal>(entity, {77}, {.timeout = 1ms});
  }
  for (const auto& [entity, bag] : world.query<Write<Bag>>()) bag.label = "mischief";
}

TEST(ReplayProperties, Rule32_AClientsSystemsSeeTheSameFramesAgain) {
  for_each_seed(12, [](std::uint32_t seed) {
    const RandomSession session(seed);
    for (const auto& [name, live] : session.diaries) {
      Viewer viewer(RandomSession::file_of(name));
      const std::vector<Diary::Page>& pages = viewer.keep_diary();
      viewer.client.scene().add_system<Meddler>().act = make_mischief;
      viewer.replay().set_speed(1 + seed % 3);
      viewer.play_to_end();
      ASSERT_GE(pages.size(), live.size());
      for (std::size_t frame = 0; frame < live.size(); ++frame) {
        SCOPED_TRACE(name + ", frame " + std::to_string(frame));
        ASSERT_EQ(pages[frame].news, live[frame].news);
        ASSERT_EQ(pages[frame].state, live[frame].state);
        ASSERT_EQ(pages[frame].dt, live[frame].dt);
        ASSERT_EQ(pages[frame].tick, live[frame].tick);
        ASSERT_TRUE(pages[frame].replay && !live[frame].replay);
      }
    }
  });
}

TEST(ReplayProperties, Rule32_ACaptureThatStartsLateOpensWithWhatTheClientHad) {
  for_each_seed(8, [](std::uint32_t seed) {
    const RandomSession session(seed, 60 + static_cast<int>(seed % 50));
    for (const auto& [name, live] : session.diaries) {
      Viewer viewer(RandomSession::file_of(name));
      const std::vector<Diary::Page>& pages = viewer.keep_diary();
      viewer.play_to_end();
      const std::size_t opening = pages.front().dt == 0s ? 1 : 0;
      ASSERT_GE(pages.size(), opening + live.size());
      for (std::size_t frame = 0; frame < live.size(); ++frame) {
        SCOPED_TRACE(name + ", frame " + std::to_string(frame));
        // The first frame may also tell of a connection that ended just before the capture began.
        if (frame != 0) ASSERT_EQ(pages[opening + frame].news, live[frame].news);
        ASSERT_EQ(pages[opening + frame].state, live[frame].state);
      }
    }
  });
}

/// The state after each recorded frame.
struct Station {
  Seconds time;
  std::uint64_t tick;
  std::string state;
};

std::vector<Station> play_straight(const std::string& file, const std::string& as) {
  Viewer viewer(file, as);
  viewer.replay().set_pause_at_end(true);
  viewer.step(0);

  std::vector<Station> stations;
  while (true) {
    const std::uint64_t frames = viewer.client.scene().frame().number;
    viewer.step(1);
    if (viewer.client.scene().frame().number == frames) return stations;
    stations.push_back({viewer.replay().time(), viewer.client.server_tick(), Diary::state_of(viewer.world())});
  }
}

void seek_about(const std::string& file, const std::string& as, Dice& dice) {
  SCOPED_TRACE(file + " as '" + as + "'");
  const std::vector<Station> stations = play_straight(file, as);
  ASSERT_FALSE(stations.empty());
  Viewer viewer(file, as);
  // Its shadows check that every seek is told of in full.
  viewer.keep_diary();
  viewer.replay().set_pause_at_end(true);
  const auto settled_state = [&] {
    // A seek into another connection takes a frame to leave the present one.
    viewer.client.step();
    return Diary::state_of(viewer.world());
  };
  for (int round = 0; round < 25; ++round) {
    // Frames that share a step share its time, and a seek lands on the first of them.
    auto goal = std::ranges::find(stations, dice.pick(stations).time, &Station::time);
    if (goal->time == 0s) continue;
    viewer.seek(goal->time);
    ASSERT_EQ(settled_state(), goal->state) << "at " << goal->time.count() << " s";
    const int forwards = std::min<int>(dice.below(8), stations.end() - goal - 1);
    viewer.step(forwards);
    goal += forwards;
    ASSERT_EQ(settled_state(), goal->state) << "after playing on";
    const int backwards = std::min<int>(dice.below(30), goal - stations.begin());
    viewer.step(-backwards);
    ASSERT_EQ(settled_state(), (goal - backwards)->state) << "after stepping back";
  }
}

TEST(ReplayProperties, Rule33_SeekingGivesTheStateThatPlayingDoes) {
  for_each_seed(6, [](std::uint32_t seed) {
    const RandomSession session(seed, seed % 3 == 0 ? 70 : 0);
    Dice dice(seed);
    seek_about("server.mayfly", "", dice);
    for (const char* name : RandomSession::names) {
      seek_about(RandomSession::file_of(name), "", dice);
      seek_about("server.mayfly", name, dice);
    }
  });
}

TEST(ReplayProperties, Rule33_AServersTickIsWhatTheServerHadFromAnyDirection) {
  for_each_seed(8, [](std::uint32_t seed) {
    const RandomSession session(seed);
    Dice dice(seed);
    Viewer viewer("server.mayfly");
    viewer.keep_diary();
    for (int round = 0; round < 60; ++round) {
      const auto& [tick, checksum] = dice.pick(session.checksums);
      viewer.seek(tick);
      ASSERT_EQ(viewer.client.server_tick(), tick);
      ASSERT_EQ(viewer.world().checksum(), checksum) << "tick " << tick;
    }
  });
}

TEST(ReplayProperties, Rule33_AClientsTickIsTheSameFromAnyDirection) {
  for_each_seed(6, [](std::uint32_t seed) {
    const RandomSession session(seed);
    Dice dice(seed);
    for (const char* name : RandomSession::names) {
      const std::vector<Station> stations = play_straight(RandomSession::file_of(name), "");
      Viewer viewer(RandomSession::file_of(name));
      for (int round = 0; round < 30; ++round) {
        const Station& goal = *std::ranges::find(stations, dice.pick(stations).tick, &Station::tick);
        // The connection had ended.
        if (goal.state == "0") continue;
        viewer.seek(goal.tick);
        viewer.client.step();
        ASSERT_EQ(Diary::state_of(viewer.world()), goal.state) << name << ", tick " << goal.tick;
      }
    }
  });
}

TEST(ReplayProperties, EachClientHadWhatTheServerSaysThatItShouldHave) {
  for_each_seed(16, [](std::uint32_t seed) {
    const RandomSession session(seed, seed % 4 == 3 ? 90 : 0);
    for (const char* name : RandomSession::names) {
      Transcript said;
      EXPECT_FALSE(tool::print_difference("server.mayfly", RandomSession::file_of(name), false, said))
          << name << said.text();
      EXPECT_FALSE(tool::print_difference(RandomSession::file_of(name), "server.mayfly", false, said))
          << name << said.text();
    }
  });
}

TEST(ReplayProperties, ACutHasTheTicksOfItsSource) {
  for_each_seed(6, [](std::uint32_t seed) {
    const RandomSession session(seed);
    Dice dice(seed);
    for (const char* name : {"server", "slow", "fast"}) {
      const std::vector<Station> stations = play_straight(RandomSession::file_of(name), "");
      const std::uint64_t from = stations.at(stations.size() / 2 + dice.below(20)).tick;
      Transcript said;
      const detail::Playback source(RandomSession::file_of(name));
      const std::string client =
          source.header().is_clients() ? std::to_string(source.connection("", from).number()) : "";
      tool::cut({.file = RandomSession::file_of(name), .client = client, .from = from, .to = from + 40}, "part.mayfly",
                said);
      EXPECT_FALSE(tool::print_difference(RandomSession::file_of(name), "part.mayfly", false, said))
          << name << said.text();
      tool::print_lines({.file = "part.mayfly"}, {}, said);
      tool::print_lines({.file = RandomSession::file_of(name)}, {}, said);
      tool::print_info(RandomSession::file_of(name), false, said);
      EXPECT_THAT(said.warnings, IsEmpty());
      seek_about("part.mayfly", "", dice);
    }
  });
}

TEST(ReplayProperties, AServerRerunsItsOwnCapture) {
  for_each_seed(16, [](std::uint32_t seed) {
    const RandomSession session(seed);
    Log log;
    ServerOptions options = RandomSession::server_options();
    options.logger = log.logger();
    const auto set_up = [](Server& server, const auto& /*settings*/) { server.scene().add_system<RandomGame>(server); };
    const Result<testing::RerunReport> report = testing::rerun("server.mayfly", game::schema(), set_up, options);
    ASSERT_TRUE(report) << report.error().message;
    EXPECT_FALSE(report->divergence) << to_string(*report->divergence);
    EXPECT_EQ(report->ticks, session.checksums.rbegin()->first);
  });
}

}  // namespace
}  // namespace mayfly
