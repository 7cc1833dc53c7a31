#include "validate.h"

#include <algorithm>

#include "quantiser.h"
#include "scalar.h"
#include "utf8.h"
#include "walk.h"

// decoder.cpp must accept exactly the same input as this file, so change them together.
namespace mayfly::detail {
namespace {

bool is_valid_field(const FieldType* field, const WireField& wire) {
  // Any other field is a scalar, for which every value will do, or is skipped for its number or its wire type.
  if (field == nullptr || wire.type != WireType::Delimited || field->shape == Shape::Map) return true;
  if (is_packed(*field, wire)) return each_packed(wire.payload, field->type, [](std::uint64_t /*scalar*/) {});
  return field->type != ValueType::String || is_utf8(wire.payload);
}

template <class Real>
bool is_reachable(const Quantiser& quantiser, std::int64_t steps) {
  return quantiser.quantise(quantiser.dequantise<Real>(steps)) == steps;
}

}  // namespace

bool is_valid(const MessageType& type, std::string_view bytes) { return walk_message(type, bytes, is_valid_field); }

bool is_valid(const FieldType& field, const WireField& wire, int depth) {
  return walk_field(&field, wire, is_valid_field, depth);
}

bool is_valid(const Blob& blob, std::string_view bytes) {
  const int depth = static_cast<int>(blob.parent_path.size());
  return each_field(bytes, [&](const WireField& wire) {
    return std::ranges::binary_search(blob.numbers, wire.number) &&
           walk_field(blob.parent->find(wire.number), wire, is_valid_field, depth);
  });
}

bool is_valid(const Column& column, std::int64_t value) {
  if (column.precision == 0) return narrow(storage_of(column.type), value) == value;
  const Quantiser quantiser(column);
  return column.type == ValueType::Float ? is_reachable<float>(quantiser, value)
                                         : is_reachable<double>(quantiser, value);
}

}  // namespace mayfly::detail
