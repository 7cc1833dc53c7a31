#include "mayfly/timeline/blend.h"

#include "blend_math.h"
#include "mayfly/standard.mayfly.h"
#include "schema/fields.h"

namespace mayfly::detail {
namespace {

template <class T>
T value_at(const void* address) {
  return *static_cast<const T*>(address);
}

template <class Real>
void shift_member(void* value, const void* from, const void* to, double amount) {
  *static_cast<Real*>(value) = shift_real(value_at<Real>(value), value_at<Real>(from), value_at<Real>(to), amount);
}

Quaternion quaternion_at(const void* address) {
  const auto quat = value_at<Quat>(address);
  return {quat.x, quat.y, quat.z, quat.w};
}

bool is_rotation(const MessageTable& table) { return table.rotation != RotationKind::None; }

}  // namespace

void shift(const MessageTable& table, void* value, const void* from, const void* to, double amount) {
  if (amount == 0) return;
  if (table.rotation == RotationKind::Angle) {
    float& radians = static_cast<Angle*>(value)->radians;
    radians = shift_angle(radians, value_at<Angle>(from).radians, value_at<Angle>(to).radians, amount);
    return;
  }
  if (table.rotation == RotationKind::Quat) {
    const auto [x, y, z, w] = shift_quaternion(quaternion_at(value), quaternion_at(from), quaternion_at(to), amount);
    *static_cast<Quat*>(value) = {x, y, z, w};
    return;
  }
  for (const FieldTable& field : table.fields) {
    if (field.shape != Shape::Plain) continue;
    void* member = at_offset(value, field.offset);
    const void* start = at_offset(from, field.offset);
    const void* end = at_offset(to, field.offset);
    if (field.type == ValueType::Message) {
      shift(field.message(), member, start, end, amount);
    } else if (field.type == ValueType::Float) {
      shift_member<float>(member, start, end, amount);
    } else if (field.type == ValueType::Double) {
      shift_member<double>(member, start, end, amount);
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
    } else if (field.type == ValueType::Float) {
      sum += squared_difference(value_at<float>(start), value_at<float>(end));
    } else if (field.type == ValueType::Double) {
      sum += squared_difference(value_at<double>(start), value_at<double>(end));
    }
  }
  return sum;
}

}  // namespace mayfly::detail
