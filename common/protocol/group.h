#pragma once

#include <cstdint>

#include "base/unrolled.h"
#include "bit_planes.h"
#include "byte_io.h"
#include "mayfly/core/compiler.h"

// The encoding of up to 64 numbers at one width; docs/wire.md gives its layout. Numbers that would widen the whole
// group are listed as exceptions instead.
//
// In each function `count` is from 1 to 64, and the numbers from `count` on are 0.
namespace mayfly::detail {

/// A bit for each of the first `count` rows.
constexpr std::uint64_t first_rows(std::size_t count) { return ~std::uint64_t{0} >> (64 - count); }

/// Sets each number to `number_of(row)`, or to 0 from `count` on.
template <class NumberOf>
MAYFLY_ALWAYS_INLINE inline void fill_group(Group& numbers, std::size_t count, NumberOf number_of) {
  unrolled(count, [&](std::size_t row) { numbers[row] = number_of(row); });
  std::fill(numbers.begin() + static_cast<std::ptrdiff_t>(count), numbers.end(), 0);
}

/// The first byte of a group is 0 if, and only if, all of its numbers are. It is then the only byte.
void write_group(const Group& numbers, std::size_t count, ByteWriter& out);
/// Returns false if the group is malformed.
[[nodiscard]] bool read_group(ByteReader& in, std::size_t count, Group& numbers);

/// Writes only as many low bits as a reader needs if it already has an estimate of each number. An estimate may be off
/// by up to the number's bound, and only in bits from the bound's lowest upwards.
void write_low_bits(const Group& numbers, const Group& bounds, std::size_t count, ByteWriter& out);

/// The result of write_low_bits().
class LowBits {
 public:
  [[nodiscard]] bool read(ByteReader& in, std::size_t count);

  /// The number nearest to `estimate` that has the row's low bits.
  [[nodiscard]] std::int64_t number(std::size_t row, std::int64_t estimate) const {
    const auto difference = static_cast<std::uint64_t>(numbers_[row]) - (static_cast<std::uint64_t>(estimate) & mask_);
    const unsigned unknown = (exceptions_ >> row & 1U) != 0 ? 0 : unknown_bits_;
    const std::int64_t change = unknown == 64 ? 0 : static_cast<std::int64_t>(difference << unknown) >> unknown;
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(estimate) + static_cast<std::uint64_t>(change));
  }

 private:
  Group numbers_;
  std::uint64_t exceptions_ = 0;
  /// The bits from the group's shift upwards.
  std::uint64_t mask_ = 0;
  /// The count of high bits that were not sent.
  unsigned unknown_bits_ = 0;
};

}  // namespace mayfly::detail
