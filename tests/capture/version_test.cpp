// The files in data/captures were made by an earlier build, and every later one must read the same from them.

#include <filesystem>

#include "capture/random_session.h"
#include "capture/viewer.h"

namespace mayfly {
namespace {

std::string folder_of(int format) { return MAYFLY_TEST_DATA "/captures/version-" + std::to_string(format) + "/"; }

struct StoredCaptures : ::testing::TestWithParam<int> {
  const std::string data = folder_of(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Formats, StoredCaptures, ::testing::Values(1, 2));

/// The server's checksum after each tick.
std::map<std::uint64_t, std::uint64_t> recorded_checksums(const std::string& data) {
  std::map<std::uint64_t, std::uint64_t> checksums;
  std::ifstream file(data + "checksums.txt");
  for (std::uint64_t tick = 0; file >> tick;) file >> checksums[tick];
  return checksums;
}

TEST_P(StoredCaptures, TheServersFilePlaysAndSeeks) {
  const auto checksums = recorded_checksums(data);
  ASSERT_EQ(checksums.size(), 250U);
  Viewer viewer(data + "server.mayfly");
  ASSERT_TRUE(viewer.started) << viewer.started.error().message;
  EXPECT_EQ(viewer.log.text(), "");
  for (const auto& [tick, checksum] : checksums) {
    viewer.step(1);
    ASSERT_EQ(viewer.world().checksum(), checksum) << "tick " << tick;
  }
  for (std::uint64_t tick = 249; tick > 7; tick -= 7) {
    viewer.seek(tick);
    ASSERT_EQ(viewer.world().checksum(), checksums.at(tick)) << "tick " << tick;
  }
}

TEST_P(StoredCaptures, TheClientsFileGivesItsFramesAndAgreesWithTheServers) {
  std::ifstream states(data + "client-states.txt");
  Viewer viewer(data + "client.mayfly");
  const std::vector<Diary::Page>& pages = viewer.keep_diary();
  viewer.play_to_end();
  std::size_t frame = 0;
  for (std::string state; std::getline(states, state); ++frame)
    ASSERT_EQ(pages.at(frame).state, state) << "frame " << frame;
  EXPECT_GE(frame, 250U);
  Transcript said;
  EXPECT_FALSE(tool::print_difference(data + "server.mayfly", data + "client.mayfly", false, said)) << said.text();
}

// Run it with --gtest_also_run_disabled_tests to make the files of a version that has not been released.
TEST(NewestCaptures, DISABLED_Record) {
  const std::string data = folder_of(2);
  const test::ScratchFolder folder;
  const RandomSession session(2);
  std::filesystem::create_directories(data);
  std::filesystem::copy("server.mayfly", data + "server.mayfly", std::filesystem::copy_options::overwrite_existing);
  std::filesystem::copy("even.mayfly", data + "client.mayfly", std::filesystem::copy_options::overwrite_existing);
  std::ofstream checksums(data + "checksums.txt");
  for (const auto& [tick, checksum] : session.checksums) checksums << tick << ' ' << checksum << '\n';
  std::ofstream states(data + "client-states.txt");
  for (const Diary::Page& page : session.diaries.at("even")) states << page.state << '\n';
  EXPECT_TRUE(checksums && states);
}

}  // namespace
}  // namespace mayfly
