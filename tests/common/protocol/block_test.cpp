#include "protocol/block.h"

#include <gtest/gtest.h>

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
    Table before = sender;
    std::vector<ChangedRow> rows;
    for (std::uint32_t place = 0; place < row_count; ++place) {
      if (change(place, sender.columns(place))) rows.push_back({place, before.columns(place).data()});
    }
    std::string buffer;
    encoder.encode(sender, rows);
    std::vector<BlockRow> all;
    for (std::uint32_t index = 0; index < rows.size(); ++index) all.push_back({rows[index].place, index});
    return std::string(encoder.write(all, buffer));
  }

  bool decode(std::string_view block) {
    return decoder.decode(receiver, block, [](const RowBatch&) { return true; });
  }

  ComponentType type{.columns = std::vector<Column>(3)};
  Table sender{type};
  Table receiver{type};
  BlockEncoder encoder;
  BlockDecoder decoder;
};

TEST(Bits, EveryWidthSurvivesEveryOrder) {
  for (unsigned order = 0; order < 64; ++order) {
    std::vector<std::uint64_t> numbers{0, ~std::uint64_t{0}};
    for (unsigned bit = 0; bit < 64; ++bit) numbers.insert(numbers.end(), {1ULL << bit, (1ULL << bit) - 1});
    std::string buffer;
    BitWriter writer(buffer, numbers.size() * max_number_bits);
    for (const std::uint64_t number : numbers) writer.write_number(number, order);
    BitReader reader(writer.bytes());
    for (const std::uint64_t number : numbers) ASSERT_EQ(reader.read_number(order), number) << "order " << order;
    EXPECT_TRUE(reader.ok() && reader.at_end());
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
    }
  }
}

TEST_F(Block, SteadyMotionTakesABitForEachRowAndEachColumn) {
  const auto walk = [](std::uint32_t place, std::span<std::int64_t> columns) {
    columns[0] += 1000 + place;
    columns[2] -= 7 * place;
    return true;
  };
  encode(walk);
  EXPECT_LE(encode(walk).size(), row_count * 3 / 8 + 8);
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
