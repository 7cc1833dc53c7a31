#pragma once

#include <cmath>

#include "mayfly/standard.mayfly.h"

// Arithmetic for Vec3, Position and Quat. Axes are right-handed, and angles are in radians. <mayfly/glm.h> has
// conversions to glm.
namespace mayfly {

/// Rounds each coordinate to a float.
constexpr Vec3 make_vec3(double x, double y, double z) {
  return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
}

constexpr Vec3 operator+(const Vec3& left, const Vec3& right) {
  return {left.x + right.x, left.y + right.y, left.z + right.z};
}
constexpr Vec3 operator-(const Vec3& vector) { return {-vector.x, -vector.y, -vector.z}; }
constexpr Vec3 operator-(const Vec3& left, const Vec3& right) { return left + -right; }
constexpr Vec3 operator*(const Vec3& vector, double factor) {
  return make_vec3(vector.x * factor, vector.y * factor, vector.z * factor);
}
constexpr Vec3 operator*(double factor, const Vec3& vector) { return vector * factor; }
constexpr Vec3 operator/(const Vec3& vector, double divisor) {
  return make_vec3(vector.x / divisor, vector.y / divisor, vector.z / divisor);
}
constexpr Vec3& operator+=(Vec3& left, const Vec3& right) { return left = left + right; }
constexpr Vec3& operator-=(Vec3& left, const Vec3& right) { return left = left - right; }
constexpr Vec3& operator*=(Vec3& vector, double factor) { return vector = vector * factor; }
constexpr Vec3& operator/=(Vec3& vector, double divisor) { return vector = vector / divisor; }

constexpr double dot(const Vec3& left, const Vec3& right) {
  return double{left.x} * right.x + double{left.y} * right.y + double{left.z} * right.z;
}
constexpr Vec3 cross(const Vec3& left, const Vec3& right) {
  return make_vec3(double{left.y} * right.z - double{left.z} * right.y,
                   double{left.z} * right.x - double{left.x} * right.z,
                   double{left.x} * right.y - double{left.y} * right.x);
}
inline double length(const Vec3& vector) { return std::sqrt(dot(vector, vector)); }
/// Zero for a vector that is zero or not finite, so it is safe on a client's input.
inline Vec3 normalized(const Vec3& vector) {
  const double size = length(vector);
  return size > 0 && std::isfinite(size) ? vector / size : Vec3{};
}

constexpr Position operator+(const Position& position, const Vec3& offset) {
  return {position.x + offset.x, position.y + offset.y, position.z + offset.z};
}
constexpr Position operator-(const Position& position, const Vec3& offset) { return position + -offset; }
constexpr Position& operator+=(Position& position, const Vec3& offset) { return position = position + offset; }
constexpr Position& operator-=(Position& position, const Vec3& offset) { return position = position - offset; }
/// The subtraction is in doubles, so the result is accurate far from the origin.
constexpr Vec3 operator-(const Position& to, const Position& from) {
  return make_vec3(to.x - from.x, to.y - from.y, to.z - from.z);
}

inline constexpr Quat no_rotation{.w = 1};

/// The identity for a quaternion that is zero or not finite.
Quat normalized(const Quat& rotation);
/// Counter-clockwise, seen from the tip of `axis`.
Quat rotation_about(const Vec3& axis, double radians);

// These normalise their quaternions first.
Quat inverse(const Quat& rotation);
/// The rotation by `inner` and then by `outer`.
Quat operator*(const Quat& outer, const Quat& inner);
Vec3 operator*(const Quat& rotation, const Vec3& vector);

}  // namespace mayfly
