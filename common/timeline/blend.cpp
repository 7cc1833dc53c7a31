#include "mayfly/timeline/blend.h"

#include <numbers>

#include "mayfly/standard.mayfly.h"
#include "schema/fields.h"

namespace mayfly::detail {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

struct Rotation {
  double x, y, z, w;

  /// All zeros, which is a Quat's default, is no rotation.
  static Rotation of(const Quat& quat) {
    const Rotation raw{quat.x, quat.y, quat.z, quat.w};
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

  /// Of the shorter of the two turns that end here.
  [[nodiscard]] Rotation part(double amount) const {
    const double sine = std::hypot(x, y, z);
    if (sine == 0) return {0, 0, 0, 1};
    const double half_angle = amount * std::atan2(w < 0 ? -sine : sine, std::abs(w));
    const double scale = std::sin(half_angle) / sine;
    return {x * scale, y * scale, z * scale, std::cos(half_angle)};
  }
};

template <class T>
const T& view_as(const void* value) {
  return *static_cast<const T*>(value);
}

template <class Real>
void set_if_finite(void* value, double result) {
  if (std::isfinite(static_cast<Real>(result))) *static_cast<Real*>(value) = static_cast<Real>(result);
}

template <class Real>
double way(const void* from, const void* to) {
  return static_cast<double>(view_as<Real>(to)) - static_cast<double>(view_as<Real>(from));
}

void shift_angle(Angle& value, const Angle& from, const Angle& to, double amount) {
  const double turn = amount * std::remainder(way<float>(&from.radians, &to.radians), full_turn);
  if (turn != 0) set_if_finite<float>(&value.radians, std::remainder(value.radians + turn, full_turn));
}

void shift_quat(Quat& value, const Quat& from, const Quat& to, double amount) {
  if (from == to) return;
  const Rotation turn = Rotation::of(to).after(Rotation::of(from).inverse()).part(amount);
  const auto [x, y, z, w] = turn.after(Rotation::of(value));
  if (!std::isfinite(x + y + z + w)) return;
  value = {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), static_cast<float>(w)};
}

bool is_rotation(const MessageTable& table) {
  return &table == &Reflect<Angle>::table() || &table == &Reflect<Quat>::table();
}

}  // namespace

void shift(const MessageTable& table, void* value, const void* from, const void* to, double amount) {
  if (amount == 0) return;
  if (&table == &Reflect<Angle>::table()) {
    return shift_angle(*static_cast<Angle*>(value), view_as<Angle>(from), view_as<Angle>(to), amount);
  }
  if (&table == &Reflect<Quat>::table()) {
    return shift_quat(*static_cast<Quat*>(value), view_as<Quat>(from), view_as<Quat>(to), amount);
  }
  for (const FieldTable& field : table.fields) {
    if (field.shape != Shape::Plain) continue;
    void* member = at_offset(value, field.offset);
    const void* start = at_offset(from, field.offset);
    const void* end = at_offset(to, field.offset);
    if (field.type == ValueType::Message) {
      shift(field.message(), member, start, end, amount);
    } else if (field.type == ValueType::Float) {
      set_if_finite<float>(member, view_as<float>(member) + amount * way<float>(start, end));
    } else if (field.type == ValueType::Double) {
      set_if_finite<double>(member, view_as<double>(member) + amount * way<double>(start, end));
    }
  }
}

double squared_distance(const MessageTable& table, const void* from, const void* to) {
  if (is_rotation(table)) return 0;
  double sum = 0;
  for (const FieldTable& field : table.fields) {
    if (field.shape != Shape::Plain) continue;
    const void* start = at_offset(from, field.offset);
    const void* end = at_offset(to, field.offset);
    if (field.type == ValueType::Message) {
      sum += squared_distance(field.message(), start, end);
    } else if (is_floating(field.type)) {
      const double length = field.type == ValueType::Float ? way<float>(start, end) : way<double>(start, end);
      if (std::isfinite(length)) sum += length * length;
    }
  }
  return sum;
}

}  // namespace mayfly::detail
