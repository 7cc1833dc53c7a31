#include "group.h"

#include <bit>

#include "base/zigzag.h"

namespace mayfly::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "planes are loaded and stored as whole words");

// The flags in a group's first number, below its width.
constexpr unsigned has_exceptions = 1;
constexpr unsigned has_shift = 2;
constexpr unsigned flag_bits = 2;

struct GroupShape {
  unsigned shift = 0;
  unsigned width = 0;
  /// A bit for each row that is sent whole.
  std::uint64_t exceptions = 0;
};

/// The planes of a group, one after another with no gaps. The last word is spare.
using PackedPlanes = std::array<std::uint64_t, 65>;

std::size_t packed_size(unsigned width, std::size_t count) { return (width * count + 7) / 8; }

/// std::popcount() is a library call unless the whole build targets a newer x86.
std::size_t count_bits(std::uint64_t bits) {
  bits -= bits >> 1U & 0x5555555555555555U;
  bits = (bits & 0x3333333333333333U) + (bits >> 2U & 0x3333333333333333U);
  return ((bits + (bits >> 4U)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U >> 56U;
}

/// Picks the width that takes the fewest bytes, and leaves the numbers' planes in `planes`.
GroupShape fit_shape(const Group& numbers, std::size_t count, Planes& planes) {
  const std::uint64_t used = plane_kernels().used_bits(numbers);
  if (used == 0) return {};
  GroupShape best{static_cast<unsigned>(std::countr_zero(used))};
  best.width = static_cast<unsigned>(std::bit_width(used)) - best.shift;
  plane_kernels().split(numbers, best.shift, best.width, planes);

  std::size_t best_size = packed_size(best.width, count);
  std::size_t exceptions_size = 1;
  std::uint64_t exceptions = 0;
  for (unsigned width = best.width; width-- != 0;) {
    // A number needs its plane `width` if that is not a copy of the sign below it.
    const std::uint64_t wider = (planes[width] ^ (width != 0 ? planes[width - 1] : 0)) & ~exceptions;
    exceptions_size += (2 + width / 7) * count_bits(wider);
    if (exceptions_size >= best_size) break;
    exceptions |= wider;
    if (const std::size_t size = exceptions_size + packed_size(width, count); size < best_size) {
      best_size = size;
      best = {best.shift, width, exceptions};
    }
  }
  return best;
}

void write_shaped(const GroupShape& shape, const Planes& planes, const Group& numbers, std::size_t count,
                  ByteWriter& out) {
  out.varint(shape.width << flag_bits | (shape.shift != 0 ? has_shift : 0) |
             (shape.exceptions != 0 ? has_exceptions : 0));
  if (shape.shift != 0) out.varint(shape.shift);

  PackedPlanes packed;
  packed[0] = 0;
  for (std::size_t bit = 0, position = 0; count != 64 && bit < shape.width; ++bit, position += count) {
    packed[position / 64] |= planes[bit] << position % 64;
    packed[position / 64 + 1] = planes[bit] >> 1U >> (63 - position % 64);
  }
  out.bytes(
      {reinterpret_cast<const char*>(count == 64 ? planes.data() : packed.data()), packed_size(shape.width, count)});

  if (shape.exceptions == 0) return;
  out.varint(count_bits(shape.exceptions));
  for (std::uint64_t rest = shape.exceptions; rest != 0; rest &= rest - 1) {
    const auto row = static_cast<unsigned>(std::countr_zero(rest));
    out.varint(row);
    out.varint(zigzag(numbers[row] >> shape.shift));
  }
}

void unpack_planes(std::string_view bytes, const GroupShape& shape, std::size_t count, Group& numbers) {
  Planes planes;
  if (count == 64) {
    std::memcpy(planes.data(), bytes.data(), bytes.size());
    return plane_kernels().join(planes, shape.shift, shape.width, numbers);
  }
  PackedPlanes packed;
  packed[(bytes.size() - 1) / 8] = packed[(bytes.size() - 1) / 8 + 1] = 0;
  std::memcpy(packed.data(), bytes.data(), bytes.size());
  for (std::size_t bit = 0, position = 0; bit < shape.width; ++bit, position += count) {
    const std::uint64_t carried = packed[position / 64 + 1] << 1U << (63 - position % 64);
    planes[bit] = (packed[position / 64] >> position % 64 | carried) & first_rows(count);
  }
  plane_kernels().join(planes, shape.shift, shape.width, numbers);
}

bool read_shaped(ByteReader& in, std::size_t count, GroupShape& shape, Group& numbers) {
  const std::uint64_t header = in.varint();
  const std::uint64_t shift = (header & has_shift) != 0 ? in.varint() : 0;
  if (shift >= 64 || header >> flag_bits > 64 - shift) return false;
  shape = {static_cast<unsigned>(shift), static_cast<unsigned>(header >> flag_bits)};
  const std::string_view bytes = in.bytes(packed_size(shape.width, count));
  bytes.empty() ? numbers.fill(0) : unpack_planes(bytes, shape, count, numbers);

  const std::uint64_t exception_count = (header & has_exceptions) != 0 ? in.varint() : 0;
  if (exception_count > count) return false;
  for (std::uint64_t exception = 0; exception < exception_count; ++exception) {
    const std::uint64_t row = in.varint();
    if (row >= count) return false;
    shape.exceptions |= std::uint64_t{1} << row;
    numbers[row] = unzigzag(in.varint()) << shape.shift;
  }
  return in.ok();
}

}  // namespace

void write_group(const Group& numbers, std::size_t count, ByteWriter& out) {
  Planes planes;
  write_shaped(fit_shape(numbers, count, planes), planes, numbers, count, out);
}

bool read_group(ByteReader& in, std::size_t count, Group& numbers) {
  GroupShape shape;
  return read_shaped(in, count, shape, numbers);
}

void write_low_bits(const Group& numbers, const Group& bounds, std::size_t count, ByteWriter& out) {
  Planes planes;
  const GroupShape shape = fit_shape(bounds, count, planes);
  if (shape.width != 0) plane_kernels().split(numbers, shape.shift, shape.width, planes);
  write_shaped(shape, planes, numbers, count, out);
}

bool LowBits::read(ByteReader& in, std::size_t count) {
  GroupShape shape;
  if (!read_shaped(in, count, shape, numbers_)) return false;
  exceptions_ = shape.exceptions;
  mask_ = ~std::uint64_t{0} << shape.shift;
  unknown_bits_ = shape.width == 0 ? 64 : 64 - shape.shift - shape.width;
  return true;
}

}  // namespace mayfly::detail
