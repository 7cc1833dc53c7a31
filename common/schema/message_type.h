#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "fields.h"
#include "mayfly/schema/value_type.h"

namespace mayfly::detail {

struct MessageType;

struct FieldType {
  std::uint32_t number = 0;
  std::string name;
  /// For a map, the type of its values.
  ValueType type{};
  Shape shape{};
  ValueType key_type{};
  bool packed = false;
  /// The index of the containing oneof, if the shape is Oneof.
  int oneof = 0;
  /// Held in a Box, because the message would otherwise contain itself by value.
  bool boxed = false;
  /// The precision option on this field itself, or 0 for none.
  double precision = 0;
  const MessageType* message = nullptr;
  /// The field is, or holds at any depth, a list, map, optional or oneof with a precision.
  bool rounds_inside = false;

  /// Whether a row stores the fields of `message` as if they were the parent's.
  [[nodiscard]] bool flattens() const { return shape == Shape::Plain && message != nullptr; }
  /// Whether a struct would hold `message` inline if the field were not boxed.
  [[nodiscard]] bool is_by_value() const {
    return message != nullptr && shape != Shape::Repeated && shape != Shape::Map;
  }
};

/// The field's type and shape in words, such as "repeated int32".
std::string describe(const FieldType& field);

struct MessageType {
  /// The full name, including the package.
  std::string name;
  /// By ascending number.
  std::vector<FieldType> fields;

  /// Whether some of the floats of an event of this type have a precision.
  [[nodiscard]] bool is_rounded_event() const {
    return std::ranges::any_of(fields,
                               [](const FieldType& field) { return field.precision != 0 || field.rounds_inside; });
  }

  [[nodiscard]] const FieldType* find(std::uint32_t number) const { return find_field(std::span(fields), number); }
};

}  // namespace mayfly::detail
