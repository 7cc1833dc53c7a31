#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace mayfly::detail {

/// The positions of eight members of a cell. Floats are enough to rule out most of them.
struct alignas(64) MemberBlock {
  static constexpr std::uint32_t size = 8;

  std::array<float, size> x;
  std::array<float, size> y;
  std::array<float, size> z;
  /// At least as far as the member has moved in this tick.
  std::array<float, size> move;
};

/// The boundary of a shape.
struct ShapeEdge {
  enum class Kind : std::uint8_t { Sphere, Cylinder, Box };

  Kind kind;
  std::array<float, 3> center;
  std::array<float, 3> reach;
  /// How far the boundary itself has moved, plus a bound on rounding errors.
  float slack;
};

/// Sets a byte of `near` for each of `listed`. It has a bit for every member that may have crossed the edge, which is
/// one within its own move of it, and possibly for others.
void scan_edge(const ShapeEdge& edge, const MemberBlock* blocks, std::span<const std::uint32_t> listed,
               std::uint8_t* near);

}  // namespace mayfly::detail
