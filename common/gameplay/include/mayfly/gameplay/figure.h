#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <variant>

#include "mayfly/core/result.h"
#include "mayfly/gameplay/transform.h"

namespace mayfly {

/// Under a non-uniform scale, a circle stays round and uses the smaller factor.
struct Circle {
  double radius{};

  bool operator==(const Circle&) const = default;
};

/// A rectangle centred on the origin.
struct Rect {
  /// The full width and height.
  Vec2 size{};

  /// From the top left, clockwise. A negative size mirrors them.
  [[nodiscard]] std::array<Vec2, 4> corners() const {
    const Vec2 half = size / 2.0;
    return {-half, Vec2{half.x, -half.y}, half, Vec2{-half.x, half.y}};
  }

  bool operator==(const Rect&) const = default;
};

class Polygon {
 public:
  static constexpr std::size_t max_corners = 8;

  /// Takes 3 to 8 corners of a convex outline, in order either way round.
  static Result<Polygon> make(std::span<const Vec2> corners);
  static Result<Polygon> make(std::initializer_list<Vec2> corners) { return make({corners.begin(), corners.size()}); }

  /// Clockwise, where y grows downwards.
  [[nodiscard]] std::span<const Vec2> corners() const { return {corners_.data(), count_}; }
  bool operator==(const Polygon&) const = default;

 private:
  Polygon() = default;

  std::array<Vec2, max_corners> corners_{};
  std::size_t count_ = 0;
};

using Figure = std::variant<Circle, Rect, Polygon>;

}  // namespace mayfly
