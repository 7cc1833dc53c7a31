#include "validate.h"

#include <algorithm>

#include "message_type.h"
#include "quantiser.h"
#include "scalar.h"
#include "utf8.h"
#include "wire.h"

// decoder.cpp must accept exactly the same input as this file, so change them together.
namespace mayfly::detail {
namespace {

bool is_valid_message(const MessageType& type, std::string_view bytes, int depth);

bool is_valid_payload(ValueType type, const MessageType* message, std::string_view payload, int depth) {
  if (type == ValueType::Message) return depth < max_nesting && is_valid_message(*message, payload, depth + 1);
  return type != ValueType::String || is_utf8(payload);
}

bool is_valid_entry(const FieldType& field, std::string_view entry, int depth) {
  const auto is_valid_half = [&](const WireField& wire) {
    if (wire.type != WireType::Delimited) return true;
    if (wire.number == map_key_number) return is_valid_payload(field.key_type, nullptr, wire.payload, depth + 1);
    return wire.number != map_value_number || is_valid_payload(field.type, field.message, wire.payload, depth + 1);
  };
  return depth < max_nesting && each_field(entry, is_valid_half);
}

bool is_valid_field(const FieldType& field, const WireField& wire, int depth) {
  // Any other wire type is either a scalar, which is always valid, or a mismatch, which the decoder skips.
  if (wire.type != WireType::Delimited) return true;
  if (field.shape == Shape::Map) return is_valid_entry(field, wire.payload, depth);
  if (field.shape == Shape::Repeated && is_scalar(field.type)) {
    return each_packed(wire.payload, field.type, [](std::uint64_t /*scalar*/) {});
  }
  return is_valid_payload(field.type, field.message, wire.payload, depth);
}

bool is_valid_message(const MessageType& type, std::string_view bytes, int depth) {
  return each_field(bytes, [&](const WireField& wire) {
    const FieldType* field = type.find(wire.number);
    return field == nullptr || is_valid_field(*field, wire, depth);
  });
}

template <class Real>
bool is_reachable(const Quantiser& quantiser, std::int64_t steps) {
  return quantiser.quantise(quantiser.dequantise<Real>(steps)) == steps;
}

}  // namespace

bool is_valid(const MessageType& type, std::string_view bytes) { return is_valid_message(type, bytes, 0); }

bool is_valid(const Blob& blob, std::string_view bytes) {
  const int depth = static_cast<int>(blob.parent_path.size());
  return each_field(bytes, [&](const WireField& wire) {
    return std::ranges::binary_search(blob.numbers, wire.number) &&
           is_valid_field(*blob.parent->find(wire.number), wire, depth);
  });
}

bool is_valid(const Column& column, std::int64_t value) {
  if (column.precision == 0) return narrow(storage_of(column.type), value) == value;
  const Quantiser quantiser(column);
  return column.type == ValueType::Float ? is_reachable<float>(quantiser, value)
                                         : is_reachable<double>(quantiser, value);
}

}  // namespace mayfly::detail
