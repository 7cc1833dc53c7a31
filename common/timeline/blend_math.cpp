#include "blend_math.h"

#include <numbers>

namespace mayfly::detail {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

struct Rotation {
  double x, y, z, w;

  /// All zeros, which is a Quat's default, is treated as the identity.
  static Rotation of(const Quaternion& quat) {
    const Rotation raw{quat[0], quat[1], quat[2], quat[3]};
    const double length = std::hypot(std::hypot(raw.x, raw.y, raw.z), raw.w);
    if (length == 0) return {0, 0, 0, 1};
    return {raw.x / length, raw.y / length, raw.z / length, raw.w / length};
  }

  [[nodiscard]] Rotation inverse() const { return {-x, -y, -z, w}; }

  [[nodiscard]] Rotation after(const Rotation& first) const {
    return {
        w * first.x + x * first.w + y * first.z - z * first.y, w * first.y - x * first.z + y * first.w + z * first.x,
        w * first.z + x * first.y - y * first.x + z * first.w, w * first.w - x * first.x - y * first.y - z * first.z};
  }

  /// A fraction of this rotation, along the shortest arc.
  [[nodiscard]] Rotation part(double amount) const {
    const double sine = std::hypot(x, y, z);
    if (sine == 0) return {0, 0, 0, 1};
    const double half_angle = amount * std::atan2(w < 0 ? -sine : sine, std::abs(w));
    const double scale = std::sin(half_angle) / sine;
    return {x * scale, y * scale, z * scale, std::cos(half_angle)};
  }
};

}  // namespace

float shift_angle(float value, float from, float to, double amount) {
  const double turn = amount * std::remainder(difference(from, to), full_turn);
  const auto result = static_cast<float>(std::remainder(value + turn, full_turn));
  return turn != 0 && std::isfinite(result) ? result : value;
}

Quaternion shift_quaternion(const Quaternion& value, const Quaternion& from, const Quaternion& to, double amount) {
  if (from == to) return value;
  const Rotation turn = Rotation::of(to).after(Rotation::of(from).inverse()).part(amount);
  const auto [x, y, z, w] = turn.after(Rotation::of(value));
  if (!std::isfinite(x + y + z + w)) return value;
  return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), static_cast<float>(w)};
}

}  // namespace mayfly::detail
