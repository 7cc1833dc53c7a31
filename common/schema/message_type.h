#pragma once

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
  /// Of a map's values, too.
  ValueType type{};
  Shape shape{};
  ValueType key_type{};
  bool packed = false;
  /// Which of its message's oneofs, when the shape is Oneof.
  int oneof = 0;
  /// The message would otherwise contain itself by value.
  bool boxed = false;
  /// As written on this field; 0 for none.
  double precision = 0;
  const MessageType* message = nullptr;

  /// Whether the fields of `message` lie in a row as if they were the parent's.
  [[nodiscard]] bool flattens() const { return shape == Shape::Plain && message != nullptr; }
  /// Whether a struct would hold `message` in its own bytes, were it not boxed.
  [[nodiscard]] bool is_by_value() const {
    return message != nullptr && shape != Shape::Repeated && shape != Shape::Map;
  }
};

/// The field's type and shape in words, such as "repeated int32".
std::string describe(const FieldType& field);

struct MessageType {
  /// With its package.
  std::string name;
  /// By ascending number.
  std::vector<FieldType> fields;

  [[nodiscard]] const FieldType* find(std::uint32_t number) const { return find_field(std::span(fields), number); }
};

}  // namespace mayfly::detail
