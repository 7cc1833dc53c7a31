#pragma once

#include <string_view>

#include "message_type.h"
#include "wire.h"

// The one walk over a value's bytes beside its type. It builds nothing, so it can check and measure a stranger's value
// before anything is allocated for it, which Protobuf's own parsers cannot.

namespace mayfly::detail {

/// Whether `wire` holds many elements of a list of scalars.
inline bool is_packed(const FieldType& field, const WireField& wire) {
  return field.shape == Shape::Repeated && is_scalar(field.type) && wire.type == WireType::Delimited;
}

/// As in Protobuf, an occurrence with another wire type is an unknown field.
inline bool fits(const FieldType& field, const WireField& wire) {
  if (field.shape == Shape::Map) return wire.type == WireType::Delimited;
  return wire.type == wire_type_of(field.type) || (field.shape == Shape::Repeated && wire.type == WireType::Delimited);
}

template <class Visit>
bool walk_message(const MessageType& type, std::string_view bytes, const Visit& visit, int depth = 0);

/// The same as walk_message(), for one occurrence of one field.
template <class Visit>
bool walk_field(const FieldType* field, const WireField& wire, const Visit& visit, int depth) {
  if (!visit(field, wire)) return false;
  if (field == nullptr || wire.type != WireType::Delimited) return true;
  if (field->shape != Shape::Map) {
    return field->message == nullptr ||
           (depth < max_nesting && walk_message(*field->message, wire.payload, visit, depth + 1));
  }

  const FieldType key{.number = map_key_number, .name = {}, .type = field->key_type};
  const FieldType value{.number = map_value_number, .name = {}, .type = field->type, .message = field->message};
  return depth < max_nesting && each_field(
                                    wire.payload,
                                    [&](const WireField& half) {
                                      const FieldType* known = half.number == map_key_number     ? &key
                                                               : half.number == map_value_number ? &value
                                                                                                 : nullptr;
                                      return walk_field(known, half, visit, depth + 1);
                                    });
}

/// Calls `visit(field, wire)` for each occurrence of a field at any depth, outer ones first. `field` is null for a
/// number that the type lacks. A map's entry is followed by its key and its value, as plain fields.
///
/// False means that `bytes` is malformed or nests too deeply, or that `visit` returned false.
template <class Visit>
bool walk_message(const MessageType& type, std::string_view bytes, const Visit& visit, int depth) {
  return each_field(bytes,
                    [&](const WireField& wire) { return walk_field(type.find(wire.number), wire, visit, depth); });
}

}  // namespace mayfly::detail
