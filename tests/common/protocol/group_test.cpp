#include "protocol/group.h"

#include <gtest/gtest.h>
#include <hwy/highway.h>

#include <bit>
#include <cmath>

#include "protocol/wrapping.h"
#include "schema/quantiser.h"
#include "support/seeds.h"

namespace mayfly::detail {
namespace {

/// Mostly of one width, with some outliers.
Group random_numbers(Dice& dice, std::size_t count) {
  const int narrowing = dice.below(64);
  const int shift = dice.below(narrowing + 1);
  const int rarity = 1 + dice.below(40);
  const bool is_sparse = dice.one_in(4);
  Group numbers;
  fill_group(numbers, count, [&](std::size_t) -> std::int64_t {
    const auto bits = static_cast<std::int64_t>(dice.bits());
    if (dice.one_in(rarity)) return dice.one_in(8) ? INT64_MIN : bits >> dice.below(64) >> shift << shift;
    return is_sparse ? 0 : bits >> narrowing << shift;
  });
  return numbers;
}

/// Runs `check` once for each instruction set that this processor has.
void for_each_instruction_set(const std::function<void()>& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Groups, TheVectorKernelsEqualThePlainOnes) {
  for_each_instruction_set([] {
    const PlaneKernels plain = plain_plane_kernels();
    const PlaneKernels best = best_plane_kernels();
    for (const std::uint32_t seed : seeds(500)) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      Dice dice(seed);
      const Group numbers = random_numbers(dice, 64);
      const auto shift = static_cast<unsigned>(dice.below(64));
      const auto width = static_cast<unsigned>(1 + dice.below(64 - shift));
      ASSERT_EQ(best.used_bits(numbers), plain.used_bits(numbers));
      ASSERT_EQ(best.nonzero(numbers), plain.nonzero(numbers));
      std::array<Planes, 2> planes{};
      best.split(numbers, shift, width, planes[0]);
      plain.split(numbers, shift, width, planes[1]);
      ASSERT_EQ(planes[0], planes[1]);
      std::array<Group, 2> joined{};
      best.join(planes[0], shift, width, joined[0]);
      plain.join(planes[0], shift, width, joined[1]);
      ASSERT_TRUE(std::ranges::equal(joined[0], joined[1]));
    }
  });
}

TEST(Groups, TheVectorQuantiserEqualsThePlainOne) {
  for_each_instruction_set([] {
    int vector_batches = 0;
    for (const std::uint32_t seed : seeds(400)) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      Dice dice(seed);
      const std::array precisions{1e-9, 0.001, 0.01, 0.03, 0.25, 1.0, 7.0};
      const Column column{{}, dice.one_in(2) ? ValueType::Float : ValueType::Double, dice.pick(precisions)};
      const Quantiser quantiser(column);
      const int narrowing = 8 + dice.below(55);
      Quantiser::Batch<double> values;
      // Half of them are halfway between two steps.
      for (double& value : values)
        value = static_cast<double>(static_cast<std::int64_t>(dice.bits()) >> narrowing) / 2 * column.precision;
      if (dice.one_in(10)) dice.pick(values) = dice.one_in(2) ? NAN : -INFINITY;

      Quantiser::Batch<std::int64_t> steps;
      const bool is_quantised = quantiser.quantise(values, steps);
      for (std::size_t row = 0; row < values.size(); ++row) {
        const std::int64_t plain = quantiser.quantise(values[row]);
        ASSERT_EQ(is_quantised ? steps[row] : plain, plain) << values[row];
        steps[row] = plain;
      }
      if (!quantiser.dequantise(steps, values)) continue;
      ++vector_batches;
      for (std::size_t row = 0; row < values.size(); ++row) {
        if (column.type == ValueType::Float)
          ASSERT_EQ(static_cast<float>(values[row]), quantiser.dequantise<float>(steps[row]));
        if (column.type == ValueType::Double) ASSERT_EQ(values[row], quantiser.dequantise<double>(steps[row]));
      }
    }
    EXPECT_GT(vector_batches, 0);
  });
}

TEST(Groups, NumbersArriveExactly) {
  for (const std::uint32_t seed : seeds(2000)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const std::size_t count = dice.one_in(3) ? 64 : 1 + dice.below(64);
    const Group numbers = random_numbers(dice, count);
    ByteWriter out;
    write_group(numbers, count, out);
    ByteReader in(out.view());
    Group read;
    ASSERT_TRUE(read_group(in, count, read) && in.at_end());
    ASSERT_TRUE(std::ranges::equal(read, numbers));
  }
}

TEST(Groups, AnOutlierDoesNotWidenTheOthers) {
  Group numbers;
  fill_group(numbers, 64, [](std::size_t row) { return static_cast<std::int64_t>(row % 4) - 2; });
  numbers[9] = 1'000'000;
  ByteWriter out;
  write_group(numbers, 64, out);
  EXPECT_EQ(out.size(), 1U + 2 * 8 + 1 + 1 + 3);
}

TEST(Groups, LowBitsCompleteAnyEstimateWithinTheBound) {
  for (const std::uint32_t seed : seeds(2000)) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const std::size_t count = 1 + dice.below(64);
    const Group errors = random_numbers(dice, count);
    Group numbers;
    Group bounds;
    fill_group(numbers, count, [&](std::size_t) { return static_cast<std::int64_t>(dice.bits()); });
    fill_group(bounds, count,
               [&](std::size_t row) { return errors[row] == INT64_MIN ? INT64_MAX : std::abs(errors[row]); });
    ByteWriter out;
    write_low_bits(numbers, bounds, count, out);
    ByteReader in(out.view());
    LowBits bits;
    ASSERT_TRUE(bits.read(in, count) && in.at_end());
    for (std::size_t row = 0; row < count; ++row)
      ASSERT_EQ(bits.number(row, wrapping_add(numbers[row], errors[row])), numbers[row]) << row;
  }
}

}  // namespace
}  // namespace mayfly::detail
