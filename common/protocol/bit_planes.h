#pragma once

#include <array>
#include <cstdint>

namespace mayfly::detail {

/// One number for each row of a batch.
struct alignas(64) Group : std::array<std::int64_t, 64> {};

/// A *plane* holds the same bit of every number in a group: its bit n belongs to number n.
using Planes = std::array<std::uint64_t, 64>;

/// The loops over a whole group. In each, `width` is at least 1, and `shift + width` is at most 64.
struct PlaneKernels {
  /// The union of `number ^ number << 1`. Its lowest bit is the numbers' lowest, and its highest is their sign bit.
  std::uint64_t (*used_bits)(const Group& numbers);
  /// Bit n is set if number n is not 0.
  std::uint64_t (*nonzero)(const Group& numbers);
  /// Fills in the first `width` planes, from bit `shift` upwards.
  void (*split)(const Group& numbers, unsigned shift, unsigned width, Planes& planes);
  /// The inverse of split(). The last plane is the sign.
  void (*join)(const Planes& planes, unsigned shift, unsigned width, Group& numbers);
};

PlaneKernels plain_plane_kernels();
/// The kernels for this processor's widest vectors, or the plain ones if it has none.
PlaneKernels best_plane_kernels();

inline const PlaneKernels& plane_kernels() {
  static const PlaneKernels best = best_plane_kernels();
  return best;
}

}  // namespace mayfly::detail
