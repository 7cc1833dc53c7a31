#include "mayfly/timeline/row_blender.h"

#include <algorithm>
#include <bit>
#include <string_view>

#include "blend_math.h"
#include "schema/message_type.h"
#include "schema/model.h"
#include "schema/row_codec.h"

namespace mayfly::detail {
namespace {

float float_in(RowView row, std::size_t column) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(row.columns[column]));
}
double double_in(RowView row, std::size_t column) { return std::bit_cast<double>(row.columns[column]); }

Quaternion quaternion_in(RowView row, std::size_t column) {
  return {float_in(row, column), float_in(row, column + 1), float_in(row, column + 2), float_in(row, column + 3)};
}

std::int64_t column_of(float value) { return std::bit_cast<std::uint32_t>(value); }
std::int64_t column_of(double value) { return std::bit_cast<std::int64_t>(value); }

/// The schema may be a server's, so the name alone is not enough.
bool is_floats(const MessageType& message, std::string_view name, std::size_t count) {
  return message.name == name && message.fields.size() == count &&
         std::ranges::all_of(message.fields, [](const FieldType& field) {
           return field.shape == Shape::Plain && field.type == ValueType::Float;
         });
}

}  // namespace

RowBlender::RowBlender(const ComponentType& type) {
  std::uint32_t column = 0;
  add_members(*type.message, column);
}

void RowBlender::add_members(const MessageType& message, std::uint32_t& column) {
  if (is_floats(message, "mayfly.Angle", 1) || is_floats(message, "mayfly.Quat", 4)) {
    members_.push_back({message.fields.size() == 1 ? Kind::Angle : Kind::Quat, column});
    column += static_cast<std::uint32_t>(message.fields.size());
    return;
  }
  for (const FieldType& field : message.fields) {
    if (field.flattens()) {
      add_members(*field.message, column);
    } else if (field.shape == Shape::Plain && is_scalar(field.type)) {
      if (is_floating(field.type))
        members_.push_back({field.type == ValueType::Float ? Kind::Float : Kind::Double, column});
      ++column;
    }
  }
}

void RowBlender::shift(Row& value, RowView from, RowView to, double amount) const {
  if (amount == 0) return;
  const RowView now = value.view();
  for (const auto [kind, at] : members_) {
    switch (kind) {
      case Kind::Float:
        value.columns[at] = column_of(shift_real(float_in(now, at), float_in(from, at), float_in(to, at), amount));
        break;
      case Kind::Double:
        value.columns[at] = column_of(shift_real(double_in(now, at), double_in(from, at), double_in(to, at), amount));
        break;
      case Kind::Angle:
        value.columns[at] = column_of(shift_angle(float_in(now, at), float_in(from, at), float_in(to, at), amount));
        break;
      case Kind::Quat:
        std::ranges::transform(
            shift_quaternion(quaternion_in(now, at), quaternion_in(from, at), quaternion_in(to, at), amount),
            value.columns.begin() + at, [](float part) { return column_of(part); });
        break;
    }
  }
}

void RowBlender::blend(RowView from, RowView to, double fraction, Row& result) const {
  result.assign(fraction < 1 ? from : to);
  shift(result, from, to, fraction < 1 ? fraction : fraction - 1);
}

double RowBlender::distance(RowView from, RowView to) const {
  double sum = 0;
  for (const auto [kind, at] : members_) {
    if (kind == Kind::Float) sum += squared_difference(float_in(from, at), float_in(to, at));
    if (kind == Kind::Double) sum += squared_difference(double_in(from, at), double_in(to, at));
  }
  return std::sqrt(sum);
}

bool RowBlender::has_motion(RowView from, RowView to) const {
  return std::ranges::any_of(members_, [&](Member member) {
    const auto moves = [&](auto read, auto shift_value) {
      const auto start = read(from, member.column);
      return shift_value(start, start, read(to, member.column), 1) != start;
    };
    switch (member.kind) {
      case Kind::Float:
        return moves(float_in, shift_real<float>);
      case Kind::Double:
        return moves(double_in, shift_real<double>);
      case Kind::Angle:
        return moves(float_in, shift_angle);
      default:
        return moves(quaternion_in, shift_quaternion);
    }
  });
}

void dequantise(const ComponentType& type, RowView row, Row& exact) {
  exact.assign(row);
  for (std::size_t index = 0; index < type.columns.size(); ++index) {
    const Column& column = type.columns[index];
    if (column.precision != 0) exact.columns[index] = from_column(column, row.columns[index]);
  }
}

bool RowTeleports::includes(const RowBlender& blender, RowView from, RowView to) const {
  return (std::isfinite(farther_than) && blender.distance(from, to) > farther_than) || (when && when(from, to));
}

void ErrorSmoother::absorb(const RowBlender& blender, RowView before_jump, RowView after_jump) {
  Row shown;
  shown.assign(before_jump);
  apply(blender, shown);
  shown_ = std::move(shown);
  actual_.assign(after_jump);
  weight_ = 1;
}

void ErrorSmoother::fade(Seconds dt, Seconds time_constant) {
  constexpr double unnoticeable = 1e-3;
  if (weight_ == 0) return;
  weight_ = time_constant > Seconds::zero() ? weight_ * std::exp(-dt / time_constant) : 0;
  if (weight_ < unnoticeable) weight_ = 0;
}

}  // namespace mayfly::detail
