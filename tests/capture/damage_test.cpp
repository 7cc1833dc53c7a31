#include <zstd.h>

#include "capture/container.h"
#include "capture/playback.h"
#include "capture/viewer.h"
#include "support/patterns.h"

namespace mayfly {
namespace {

using detail::CaptureError;

class Damage : public ::testing::Test {
 protected:
  static constexpr int tick_count = 30;

  struct Reading {
    std::uint64_t last_tick = 0;
    std::string warning;
    std::string error;
  };

  Damage() {
    record_counting("whole.mayfly", tick_count, 4);
    whole = folder.read("whole.mayfly");
    for (std::size_t end = 0; end < whole.size();) {
      frame_ends.push_back(end += ZSTD_findFrameCompressedSize(whole.data() + end, whole.size() - end));
    }
  }

  /// Every tick that plays must have its true value.
  Reading read(const std::string& bytes) {
    Reading reading;
    try {
      detail::Playback playback(folder.write("changed.mayfly", bytes));
      reading.warning = playback.file().warning();
      while (playback.next() != nullptr) {
        detail::Replica& replica = playback.state().replica()->rows();
        EXPECT_EQ(replica.view(replica.find(1, 1001).value()).columns[0], ++reading.last_tick);
      }
    } catch (const CaptureError& failure) {
      reading.error = failure.what();
    }
    return reading;
  }

  /// The last place up to `offset` where a frame starts.
  std::size_t start_of_frame_at(std::size_t offset) const {
    const auto later = std::ranges::upper_bound(frame_ends, offset);
    return later == frame_ends.begin() ? 0 : *(later - 1);
  }

  static std::string pack(const std::string& content) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    std::string frame(ZSTD_compressBound(content.size()), '\0');
    frame.resize(ZSTD_compress2(context.get(), frame.data(), frame.size(), content.data(), content.size()));
    return frame;
  }

  test::ScratchFolder folder;
  std::string whole;
  /// The lead, the header, each frame of records, and the index.
  std::vector<std::size_t> frame_ends;
};

TEST_F(Damage, CutAtAnyByteItPlaysUpToTheLastWholeFrameWithAWarning) {
  std::set<std::uint64_t> last_ticks;
  Reading at_frame_end;
  for (std::size_t size = 0; size < whole.size() && !HasFailure(); ++size) {
    SCOPED_TRACE("cut at " + std::to_string(size));
    const Reading reading = read(whole.substr(0, size));
    if (size < frame_ends[2]) {
      EXPECT_THAT(reading.error, HasPattern("cut short|is empty"));
      continue;
    }
    if (size == start_of_frame_at(size)) at_frame_end = reading;
    EXPECT_EQ(reading.error, "");
    EXPECT_THAT(reading.warning, HasSubstr("was cut short"));
    EXPECT_THAT(reading.warning, HasSubstr("plays up to tick " + std::to_string(reading.last_tick)));
    EXPECT_EQ(reading.last_tick, at_frame_end.last_tick);
    last_ticks.insert(reading.last_tick);
  }
  EXPECT_THAT(last_ticks, ::testing::IsSupersetOf({4, 8, 12, 16, 20, 24, 28, 30}));
}

TEST_F(Damage, AFlippedBitIsReportedWithItsPlaceAndNeverPlayed) {
  int unnoticed = 0;
  for (std::size_t offset = 0; offset < whole.size() && !HasFailure(); ++offset) {
    // The header is mostly the schema, which is slow to read.
    const bool is_deep_in_header = offset > frame_ends[0] + 20 && offset + 20 < frame_ends[1];
    for (std::size_t bit = is_deep_in_header ? offset % 8 : 0; bit < 8; bit += is_deep_in_header ? 8 : 1) {
      SCOPED_TRACE("bit " + std::to_string(bit) + " of byte " + std::to_string(offset));
      std::string changed = whole;
      changed[offset] ^= static_cast<char>(1U << bit);
      const Reading reading = read(changed);
      const std::string said = reading.error + reading.warning;
      const std::size_t place = offset >= frame_ends[0] ? start_of_frame_at(offset) : std::min<std::size_t>(offset, 16);
      if (said.empty()) {
        // A frame has a few bits that do not change what it decodes to.
        EXPECT_EQ(reading.last_tick, tick_count);
        ++unnoticed;
      } else {
        EXPECT_THAT(said, HasSubstr("byte " + std::to_string(place)));
      }
    }
  }
  EXPECT_LT(unnoticed, 40);
}

TEST_F(Damage, AReplayEndsAtDamageAndCanSeekPastIt) {
  std::string changed = whole;
  changed[frame_ends[3] - 6] ^= 1;
  folder.write("changed.mayfly", changed);
  Viewer viewer("changed.mayfly");
  Tape<Disconnected> ends(viewer.client);
  viewer.seek(std::uint64_t{25});
  EXPECT_EQ(count_in(viewer.world()), 25);
  viewer.seek(std::uint64_t{9});
  viewer.play_to_end();
  ASSERT_EQ(ends.seen.size(), 1U);
  EXPECT_THAT(ends.seen[0].message, HasSubstr("damaged in the chunk at byte " + std::to_string(frame_ends[2])));
  EXPECT_THAT(ends.seen[0].message, HasPattern("sound up to tick [0-9]+, and has a keyframe again before tick 11"));
}

TEST_F(Damage, ACutFileWarnsItsClientAndCanBeMadeWhole) {
  folder.write("cut.mayfly", whole.substr(0, frame_ends[frame_ends.size() - 2] - 3));
  EXPECT_THAT(Viewer("cut.mayfly").log.text(), HasSubstr("was cut short"));
  Transcript said;
  tool::cut({.file = "cut.mayfly"}, "cut.mayfly", said);
  EXPECT_THAT(said.warnings, ElementsAre(HasSubstr("was cut short")));
  const Reading reading = read(folder.read("cut.mayfly"));
  EXPECT_EQ(reading.warning + reading.error, "");
  EXPECT_GE(reading.last_tick, 28U);
}

TEST_F(Damage, ForeignAndNewerFilesAreRefused) {
  EXPECT_THAT(read("GIF89a and so on, for a while").error, HasSubstr("is not a Mayfly capture"));
  EXPECT_THAT(read(pack("a zstd file of something else")).error, HasSubstr("is not a Mayfly capture"));
  whole[16] = 3;
  EXPECT_THAT(read(whole).error, HasPattern("format version 3.*use a newer Mayfly"));
}

TEST_F(Damage, ABombIsRefusedBeforeItIsUnpacked) {
  const std::string bomb = pack(std::string(std::size_t{64} << 20U, '\0'));
  EXPECT_THAT(read(detail::capture_lead() + bomb).error, HasSubstr("would expand over the limit of 128 times"));
  EXPECT_THAT(read(whole.substr(0, frame_ends[3]) + bomb).error, HasSubstr("would expand"));
  const std::string claims_a_terabyte("\x28\xB5\x2F\xFD\xE4\0\0\0\0\0\x01\0\0 and then some blocks", 34);
  EXPECT_THAT(read(detail::capture_lead() + claims_a_terabyte).error, HasSubstr("more than the limit of 256 MiB"));
}

TEST_F(Damage, AWorldThatCompressesLikeABombStillPlays) {
  {
    Rig rig(game::schema(), {.capture = {.file = "blank.mayfly"}});
    rig.server().world().spawn(Bag{.label = std::string(std::size_t{4} << 20U, ' ')});
    rig.tick();
  }
  Viewer viewer("blank.mayfly");
  viewer.seek(std::uint64_t{1});
  EXPECT_EQ(viewer.world().get<Bag>(viewer.world().entity_with({1})).label.size(), std::size_t{4} << 20U);
}

TEST_F(Damage, DiffDoesNotCallADamagedFileTheSame) {
  std::string changed = whole.substr(0, frame_ends[6]);
  changed[frame_ends[5] - 6] ^= 1;
  folder.write("changed.mayfly", changed);
  Transcript said;
  EXPECT_THROW(tool::print_difference("whole.mayfly", "changed.mayfly", false, said), CaptureError);
}

}  // namespace
}  // namespace mayfly
