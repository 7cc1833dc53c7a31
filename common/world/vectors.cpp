#include "mayfly/vectors.h"

namespace mayfly {
namespace {

Vec3 axis_part(const Quat& rotation) { return {rotation.x, rotation.y, rotation.z}; }
Quat make_quat(const Vec3& axis, double w) { return {axis.x, axis.y, axis.z, static_cast<float>(w)}; }

}  // namespace

Quat normalized(const Quat& rotation) {
  const Vec3 axis = axis_part(rotation);
  const double size = std::sqrt(dot(axis, axis) + double{rotation.w} * rotation.w);
  return size > 0 && std::isfinite(size) ? make_quat(axis / size, rotation.w / size) : no_rotation;
}

Quat rotation_about(const Vec3& axis, double radians) {
  return normalized(make_quat(normalized(axis) * std::sin(radians / 2), std::cos(radians / 2)));
}

Quat inverse(const Quat& rotation) {
  const Quat unit = normalized(rotation);
  return make_quat(-axis_part(unit), unit.w);
}

Quat operator*(const Quat& outer, const Quat& inner) {
  const Quat left = normalized(outer);
  const Quat right = normalized(inner);
  return make_quat(axis_part(right) * left.w + axis_part(left) * right.w + cross(axis_part(left), axis_part(right)),
                   double{left.w} * right.w - dot(axis_part(left), axis_part(right)));
}

Vec3 operator*(const Quat& rotation, const Vec3& vector) {
  const Quat unit = normalized(rotation);
  const Vec3 turn = cross(axis_part(unit), vector) * 2;
  return vector + turn * unit.w + cross(axis_part(unit), turn);
}

}  // namespace mayfly
