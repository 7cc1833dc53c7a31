#include "bit_planes.h"

namespace mayfly::detail {
namespace {

std::uint64_t plain_used_bits(const Group& numbers) {
  std::uint64_t used = 0;
  for (const std::int64_t number : numbers) used |= static_cast<std::uint64_t>(number ^ number << 1);
  return used;
}

std::uint64_t plain_nonzero(const Group& numbers) {
  std::uint64_t mask = 0;
  for (unsigned row = 0; row < numbers.size(); ++row) mask |= static_cast<std::uint64_t>(numbers[row] != 0) << row;
  return mask;
}

void plain_split(const Group& numbers, unsigned shift, unsigned width, Planes& planes) {
  for (unsigned bit = 0; bit < width; ++bit) {
    planes[bit] = 0;
    for (unsigned row = 0; row < numbers.size(); ++row)
      planes[bit] |= static_cast<std::uint64_t>(numbers[row] >> (shift + bit) & 1) << row;
  }
}

void plain_join(const Planes& planes, unsigned shift, unsigned width, Group& numbers) {
  for (unsigned row = 0; row < numbers.size(); ++row) {
    std::uint64_t number = 0 - (planes[width - 1] >> row & 1U);
    for (unsigned bit = width; bit-- != 0;) number = number << 1U | (planes[bit] >> row & 1U);
    numbers[row] = static_cast<std::int64_t>(number << shift);
  }
}

}  // namespace

PlaneKernels plain_plane_kernels() { return {plain_used_bits, plain_nonzero, plain_split, plain_join}; }

}  // namespace mayfly::detail
