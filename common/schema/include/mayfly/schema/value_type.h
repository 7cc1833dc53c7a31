#pragma once

#include <cstdint>

namespace mayfly::detail {

/// The type of one value, as a .proto file spells it.
enum class ValueType : std::uint8_t {
  Bool,
  Enum,
  Int32,
  Int64,
  UInt32,
  UInt64,
  SInt32,
  SInt64,
  Fixed32,
  Fixed64,
  SFixed32,
  SFixed64,
  Float,
  Double,
  String,
  Bytes,
  Message,
};

/// How a field holds its values.
enum class Shape : std::uint8_t {
  /// Always has one value, so absent and default are the same.
  Plain,
  /// An `optional` field, a type of wrappers.proto, or a boxed message.
  Optional,
  Repeated,
  Map,
  /// One case of a oneof.
  Oneof,
};

/// Whether a value fits in a column, and a list of them can be packed.
constexpr bool is_scalar(ValueType type) { return type < ValueType::String; }

constexpr bool is_floating(ValueType type) { return type == ValueType::Float || type == ValueType::Double; }

}  // namespace mayfly::detail
