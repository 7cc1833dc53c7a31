#include <array>
#include <vector>

#include "mayfly/schema/codec.h"
#include "schema/fields.h"
#include "schema/scalar.h"
#include "schema/utf8.h"
#include "schema/wire.h"

// validate.cpp accepts exactly what this file does; change them together.
namespace mayfly::detail {
namespace {

/// `wire` has the wire type that `field` calls for.
bool decode_value(const FieldTable& field, const WireField& wire, int depth, void* value) {
  if (field.type == ValueType::Message) {
    return depth < max_nesting && decode_fields(field.message().fields, wire.payload, depth + 1, value);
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
    }
  };
  if (wire.type == WireType::Delimited) return each_packed(wire.payload, field.type, append);
  if (wire.type == wire_type_of(field.type)) append(wire.scalar);
  return true;
}

// The key may follow the value, so the entry is read once for each. A pass steps over the other half in one move.
bool decode_entry(const FieldTable& field, std::string_view entry, int depth, void* member) {
  const FieldTable key_field{.number = map_key_number, .type = field.key_type};
  const FieldTable value_field{.number = map_value_number, .type = field.type, .message = field.message};
  std::string text_key;
  alignas(std::int64_t) std::array<std::byte, sizeof(std::int64_t)> scalar_key{};
  void* key = is_scalar(field.key_type) ? static_cast<void*>(scalar_key.data()) : &text_key;
  return depth < max_nesting && decode_fields({&key_field, 1}, entry, depth + 1, key) &&
         decode_fields({&value_field, 1}, entry, depth + 1, field.container->add(member, key));
}

/// As in Protobuf, a field that arrives with the wrong wire type is an unknown field.
bool decode_field(const FieldTable& field, const WireField& wire, int depth, void* member) {
  if (field.shape == Shape::Map) {
    return wire.type != WireType::Delimited || decode_entry(field, wire.payload, depth, member);
  }
  if (field.shape == Shape::Repeated && is_scalar(field.type)) return decode_scalar_list(field, wire, member);
  if (wire.type != wire_type_of(field.type)) return true;
  return decode_value(field, wire, depth, field.shape == Shape::Plain ? member : field.container->add(member, nullptr));
}

}  // namespace

bool decode_fields(std::span<const FieldTable> fields, std::string_view bytes, int depth, void* message) {
  return each_field(bytes, [&](const WireField& wire) {
    const FieldTable* field = find_field(fields, wire.number);
    return field == nullptr || decode_field(*field, wire, depth, at_offset(message, field->offset));
  });
}

void reset_field(const FieldTable& field, void* message) {
  void* member = at_offset(message, field.offset);
  if (field.shape != Shape::Plain) {
    field.container->clear(member);
  } else if (is_scalar(field.type)) {
    store_scalar(storage_of(field.type), member, 0);
  } else {
    static_cast<std::string*>(member)->clear();
  }
}

Result<> decode(const MessageTable& table, std::string_view bytes, void* message) {
  if (decode_fields(table.fields, bytes, 0, message)) return {};
  return Error{ErrorCode::Malformed, "the bytes are not a well-formed message with UTF-8 strings and at most " +
                                         std::to_string(max_nesting) + " levels of nesting"};
}

}  // namespace mayfly::detail
