#include "protocol/block.h"

#include <gtest/gtest.h>

#include "protocol/wrapping.h"
#include "support/seeds.h"

namespace mayfly::detail {
namespace {

constexpr std::uint32_t row_count = 200;

class Block : public ::testing::Test {
 protected:
  Block() {
    for (std::uint32_t place = 0; place < row_count; ++place) {
      sender.occupy(place, {.entity = place + 1});
      receiver.occupy(place, {.entity = place + 1});
    }
  }

  /// `change` may alter a row's columns, and says whether to send it.
  std::string encode(const std::function<bool(std::uint32_t, std::span<std::int64_t>)>& change) {
    before = sender;
    rows.clear();
    for (std::uint32_t place = 0; place < row_count; ++place) {
      if (change(place, sender.columns(place)))
        rows.push_back({place, static_cast<std::uint32_t>(place * sender.stride())});
    }
    encoder.encode(sender, rows, before.cells());
    ByteWriter out;
    encoder.write_all(out);
    return std::string(out.view());
  }

  /// The last encode()'s block for a client that has the even places.
  std::string even_rows() {
    std::vector<BlockRow> even;
    for (std::uint32_t change = 0; change < rows.size(); ++change) {
      if (rows[change].place % 2 == 0) even.push_back({rows[change].place, change});
    }
    encoder.narrow();
    ByteWriter out;
    encoder.write(even, out);
    return std::string(out.view());
  }

  bool decode(std::string_view block) {
    return decoder.decode(receiver, block, [](const RowBatch&) { return true; });
  }

  ComponentType type{.columns = std::vector<Column>(3)};
  Table sender{type};
  Table receiver{type};
  Table before{type};
  std::vector<WrittenRow> rows;
  BlockEncoder encoder;
  BlockDecoder decoder;
};

TEST_F(Block, ItDependsOnlyOnTheRowsThatItHolds) {
  for (const std::uint32_t seed : seeds(20)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Table start = sender;
    const auto blocks_with_secrets = [&](std::uint32_t secret) {
      sender = start;
      Dice shown(seed);
      Dice hidden(secret);
      std::string blocks;
      for (int tick = 0; tick < 8; ++tick) {
        const std::array<int, 2> columns{shown.below(3), hidden.below(3)};
        const std::array<int, 2> narrowings{56 + shown.below(8), hidden.below(64)};
        encode([&](std::uint32_t place, auto cells) {
          Dice& dice = place % 2 == 0 ? shown : hidden;
          std::int64_t& cell = cells[columns.at(place % 2)];
          cell = wrapping_add(cell, static_cast<std::int64_t>(dice.bits()) >> narrowings.at(place % 2));
          return true;
        });
        blocks += even_rows();
      }
      return blocks;
    };
    ASSERT_EQ(blocks_with_secrets(1), blocks_with_secrets(2));
  }
}

TEST_F(Block, AChainOfRandomChangesArrivesExactly) {
  for (const std::uint32_t seed : seeds(200)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const int narrowing = dice.below(64);
    const int shift = dice.below(narrowing + 1);
    const int sparseness = 1 + dice.below(20);
    ASSERT_TRUE(decode(encode([&](auto, auto columns) {
      if (!dice.one_in(sparseness)) return false;
      std::int64_t& column = dice.pick(columns);
      column = wrapping_add(column, static_cast<std::int64_t>(dice.bits()) >> narrowing << shift);
      return true;
    })));
    for (std::uint32_t place = 0; place < row_count; ++place) {
      ASSERT_TRUE(std::ranges::equal(sender.columns(place), receiver.columns(place)));
      ASSERT_TRUE(std::ranges::equal(sender.steps(place), receiver.steps(place)));
    }
  }
}

TEST_F(Block, SteadyMotionTakesAFewBytesForEachBatch) {
  const auto walk = [](std::uint32_t place, std::span<std::int64_t> columns) {
    columns[0] += 1000 + place;
    columns[2] -= 7 * place;
    return true;
  };
  encode(walk);
  EXPECT_LE(encode(walk).size(), 2U + 4 * 6);
}

TEST_F(Block, ACutOrPaddedBlockIsRefused) {
  const std::string block = encode([](std::uint32_t place, auto columns) { return (columns[1] = place * 31 + 1); });
  for (std::size_t size = 0; size < block.size(); ++size) EXPECT_FALSE(decode(block.substr(0, size))) << size;
  EXPECT_FALSE(decode(block + '\0'));
  receiver.vacate(5);
  EXPECT_FALSE(decode(block));
}

}  // namespace
}  // namespace mayfly::detail
