#include "canonical.h"
#include "fields.h"
#include "mayfly/schema/codec.h"
#include "mayfly/schema/describe_map.h"
#include "mayfly/schema/unknown_fields.h"
#include "scalar.h"
#include "utf8.h"
#include "wire.h"

namespace mayfly::detail {
namespace {

enum class IfDefault : std::uint8_t { Write, Omit };

template <class Visit>
bool each_value(const FieldTable& field, const void* member, Visit visit) {
  const auto call = [](void* context, const void* key, const void* value) -> bool {
    return (*static_cast<Visit*>(context))(key, value);
  };
  return field.container->each(member, call, &visit);
}

void encode_scalar(const FieldTable& field, const void* value, IfDefault if_default, std::string& out) {
  const std::int64_t scalar = load_scalar(storage_of(field.type), value);
  if (scalar == 0 && if_default == IfDefault::Omit) return;
  append_tag(out, field.number, wire_type_of(field.type));
  append_scalar(out, wire_type_of(field.type), to_wire(field.type, scalar));
}

void encode_text(const FieldTable& field, const std::string& text, IfDefault if_default, std::string& out) {
  if (text.empty() && if_default == IfDefault::Omit) return;
  DelimitedField delimited(out, field.number);
  if (field.type == ValueType::String) {
    is_utf8(text) ? out.append(text) : out.append(repair_utf8(text));
  } else {
    out += text;
  }
  delimited.finish();
}

// An omitted message does not count towards the nesting limit, so anything that was decoded can be encoded again. Only
// plain members are entered past the limit, and they cannot form a cycle.
bool encode_message(const FieldTable& field, const void* value, IfDefault if_default, int depth, std::string& out) {
  const bool fits = depth < max_nesting;
  if (!fits && if_default == IfDefault::Write) return false;
  DelimitedField delimited(out, field.number);
  const MessageTable& table = field.message();
  // Unknown fields go first, so that a oneof case set by this struct overrides an earlier, unknown case.
  if (table.unknown_fields != nullptr) out += table.unknown_fields(const_cast<void*>(value)).bytes();
  if (!encode_fields(table.fields, value, depth + 1, out)) return false;
  if (delimited.empty() && if_default == IfDefault::Omit) {
    delimited.discard();
    return true;
  }
  delimited.finish();
  return fits;
}

bool encode_value(const FieldTable& field, const void* value, IfDefault if_default, int depth, std::string& out) {
  if (field.type == ValueType::Message) return encode_message(field, value, if_default, depth, out);
  if (is_scalar(field.type)) {
    encode_scalar(field, value, if_default, out);
  } else {
    encode_text(field, *static_cast<const std::string*>(value), if_default, out);
  }
  return true;
}

void encode_packed(const FieldTable& field, const void* member, std::string& out) {
  const Storage storage = storage_of(field.type);
  const WireType wire_type = wire_type_of(field.type);
  DelimitedField delimited(out, field.number);
  each_value(field, member, [&](const void* /*key*/, const void* value) {
    append_scalar(out, wire_type, to_wire(field.type, load_scalar(storage, value)));
    return true;
  });
  if (delimited.empty()) {
    delimited.discard();
  } else {
    delimited.finish();
  }
}

bool encode_map(const FieldTable& field, const void* member, int depth, std::string& out) {
  const FieldTable key_field{.number = map_key_number, .type = field.key_type};
  const FieldTable value_field{.number = map_value_number, .type = field.type, .message = field.message};
  // Protobuf writes a map's default values too. At the nesting limit the entry fits, but a message inside it does not.
  const IfDefault if_default = depth + 1 < max_nesting ? IfDefault::Write : IfDefault::Omit;
  return each_value(field, member, [&](const void* key, const void* value) {
    if (depth >= max_nesting) return false;
    DelimitedField entry(out, field.number);
    encode_value(key_field, key, IfDefault::Write, depth + 1, out);
    if (!encode_value(value_field, value, if_default, depth + 1, out)) return false;
    entry.finish();
    return true;
  });
}

bool encode_field(const FieldTable& field, const void* member, int depth, std::string& out) {
  if (field.encoded != nullptr) {
    append_canonical(*field.encoded, *static_cast<const std::string*>(member), depth, out);
    return true;
  }
  if (field.shape == Shape::Plain) return encode_value(field, member, IfDefault::Omit, depth, out);
  if (field.shape == Shape::Map) return encode_map(field, member, depth, out);
  if (field.packed) {
    encode_packed(field, member, out);
    return true;
  }
  return each_value(field, member, [&](const void* /*key*/, const void* value) {
    return encode_value(field, value, IfDefault::Write, depth, out);
  });
}

}  // namespace

bool encode_fields(std::span<const FieldTable> fields, const void* message, int depth, std::string& out) {
  return std::ranges::all_of(fields, [&](const FieldTable& field) {
    return encode_field(field, at_offset(message, field.offset), depth, out);
  });
}

Error too_deep_error() {
  return {ErrorCode::LimitExceeded, "a value nests more than " + std::to_string(max_nesting) + " messages deep"};
}

Result<> encode(const MessageTable& table, const void* message, std::string& out) {
  const std::size_t start = out.size();
  if (encode_fields(table.fields, message, 0, out)) return {};
  out.resize(start);
  return too_deep_error();
}

bool same_encoding(const MessageTable& table, const void* left, const void* right) {
  std::string left_bytes;
  std::string right_bytes;
  return encode_fields(table.fields, left, 0, left_bytes) && encode_fields(table.fields, right, 0, right_bytes) &&
         left_bytes == right_bytes;
}

}  // namespace mayfly::detail
