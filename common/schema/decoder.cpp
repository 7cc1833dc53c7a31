#include <array>
#include <vector>

#include "fields.h"
#include "mayfly/schema/codec.h"
#include "mayfly/schema/unknown_fields.h"
#include "scalar.h"
#include "utf8.h"
#include "validate.h"
#include "walk.h"
#include "wire.h"

// validate.cpp must accept exactly the same input as this file, so change them together.
namespace mayfly::detail {
namespace {

bool decode_field(const FieldTable& field, const WireField& wire, int depth, void* member, Unknown unknown);

bool decode_message(const MessageTable& table, std::string_view bytes, int depth, void* message, Unknown unknown) {
  return each_field(bytes, [&](const WireField& wire) {
    if (const FieldTable* field = find_field(table.fields, wire.number))
      return decode_field(*field, wire, depth, at_offset(message, field->offset), unknown);
    if (unknown == Unknown::Keep && table.unknown_fields != nullptr) table.unknown_fields(message).append(wire.bytes);
    return true;
  });
}

void finish_value(const FieldTable& field, void* member) {
  if (field.container->finish != nullptr) field.container->finish(member);
}

/// `wire` must have the wire type that `field` expects.
bool decode_value(const FieldTable& field, const WireField& wire, int depth, void* value, Unknown unknown) {
  if (field.type == ValueType::Message) {
    return depth < max_nesting && decode_message(field.message(), wire.payload, depth + 1, value, unknown);
  }
  if (is_scalar(field.type)) {
    store_scalar(storage_of(field.type), value, from_wire(field.type, wire.scalar));
    return true;
  }
  if (field.type == ValueType::String && !is_utf8(wire.payload)) return false;
  static_cast<std::string*>(value)->assign(wire.payload);
  return true;
}

bool decode_scalar_list(const FieldTable& field, const WireField& wire, void* member) {
  const auto append = [&](std::uint64_t scalar) {
    if (field.type == ValueType::Bool) {
      static_cast<std::vector<bool>*>(member)->push_back(scalar != 0);
    } else {
      store_scalar(storage_of(field.type), field.container->add(member, nullptr), from_wire(field.type, scalar));
      finish_value(field, member);
    }
  };
  if (wire.type == WireType::Delimited) return each_packed(wire.payload, field.type, append);
  if (wire.type == wire_type_of(field.type)) append(wire.scalar);
  return true;
}

// The key may come after the value, so the entry is parsed twice. Each pass skips the other field without decoding it.
bool decode_entry(const FieldTable& field, std::string_view entry, int depth, void* member, Unknown unknown) {
  const FieldTable key_field{.number = map_key_number, .type = field.key_type};
  const FieldTable value_field{.number = map_value_number, .type = field.type, .message = field.message};
  std::string text_key;
  alignas(std::int64_t) std::array<std::byte, sizeof(std::int64_t)> scalar_key{};
  void* key = is_scalar(field.key_type) ? static_cast<void*>(scalar_key.data()) : &text_key;
  return depth < max_nesting && decode_fields({&key_field, 1}, entry, depth + 1, key, unknown) &&
         decode_fields({&value_field, 1}, entry, depth + 1, field.container->add(member, key), unknown);
}

bool keep_encoded(const FieldType& field, const WireField& wire, int depth, std::string& bytes) {
  if (!is_valid(field, wire, depth)) return false;
  if (!fits(field, wire)) return true;
  if (field.shape == Shape::Oneof && !starts_with_field(bytes, field.number)) bytes.clear();
  bytes += wire.bytes;
  return true;
}

/// As in Protobuf, a field that arrives with the wrong wire type is an unknown field.
bool decode_field(const FieldTable& field, const WireField& wire, int depth, void* member, Unknown unknown) {
  if (field.encoded != nullptr) return keep_encoded(*field.encoded, wire, depth, *static_cast<std::string*>(member));
  if (field.shape == Shape::Map) {
    return wire.type != WireType::Delimited || decode_entry(field, wire.payload, depth, member, unknown);
  }
  if (field.shape == Shape::Repeated && is_scalar(field.type)) return decode_scalar_list(field, wire, member);
  if (wire.type != wire_type_of(field.type)) return true;
  if (field.shape == Shape::Plain) return decode_value(field, wire, depth, member, unknown);
  const bool is_decoded = decode_value(field, wire, depth, field.container->add(member, nullptr), unknown);
  finish_value(field, member);
  return is_decoded;
}

}  // namespace

bool decode_fields(std::span<const FieldTable> fields, std::string_view bytes, int depth, void* message,
                   Unknown unknown) {
  return decode_message({.fields = fields}, bytes, depth, message, unknown);
}

void reset_field(const FieldTable& field, void* message) {
  void* member = at_offset(message, field.offset);
  if (field.container != nullptr) {
    field.container->clear(member);
  } else if (field.encoded != nullptr || field.type == ValueType::String || field.type == ValueType::Bytes) {
    static_cast<std::string*>(member)->clear();
  } else if (is_scalar(field.type)) {
    store_scalar(storage_of(field.type), member, 0);
  } else {
    for (const FieldTable& inner : field.message().fields) reset_field(inner, member);
  }
}

Result<> decode_keeping_unknown(const MessageTable& table, std::string_view bytes, void* message) {
  return decode_fields(table.fields, bytes, 0, message, Unknown::Keep) ? Result<>() : decode(table, bytes, message);
}

Result<> decode(const MessageTable& table, std::string_view bytes, void* message) {
  if (decode_fields(table.fields, bytes, 0, message, Unknown::Drop)) return {};
  return Error{ErrorCode::Malformed, "the bytes are not a well-formed message with UTF-8 strings and at most " +
                                         std::to_string(max_nesting) + " levels of nesting"};
}

}  // namespace mayfly::detail
