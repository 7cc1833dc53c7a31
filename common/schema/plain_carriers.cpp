#include "plain_carriers.h"

#include <algorithm>

#include "fields.h"
#include "mayfly/schema/unknown_fields.h"
#include "wire.h"

namespace mayfly::detail {

namespace {

bool is_plain_message(const FieldTable& field) {
  return field.shape == Shape::Plain && field.type == ValueType::Message;
}

}  // namespace

bool has_plain_carriers(const MessageTable& table) {
  return std::ranges::any_of(table.fields, [](const FieldTable& field) {
    return is_plain_message(field) &&
           (field.message().unknown_fields != nullptr || has_plain_carriers(field.message()));
  });
}

bool is_in_plain_carrier(const MessageTable& table, std::span<const std::uint32_t> path) {
  const FieldTable* field = path.size() > 1 ? find_field(table.fields, path.front()) : nullptr;
  if (field == nullptr || !is_plain_message(*field)) return false;
  const MessageTable& inner = field->message();
  if (find_field(inner.fields, path[1]) == nullptr) return inner.unknown_fields != nullptr;
  return is_in_plain_carrier(inner, path.subspan(1));
}

void encode_plain_carriers(const MessageTable& table, const void* value, std::string& out) {
  for (const FieldTable& field : table.fields) {
    if (!is_plain_message(field)) continue;
    const MessageTable& inner = field.message();
    const void* member = at_offset(value, field.offset);
    DelimitedField delimited(out, field.number);
    if (inner.unknown_fields != nullptr) out += inner.unknown_fields(const_cast<void*>(member)).bytes();
    encode_plain_carriers(inner, member, out);
    delimited.empty() ? delimited.discard() : delimited.finish();
  }
}

void load_plain_carriers(const MessageTable& table, std::string_view bytes, void* value) {
  for (const FieldTable& field : table.fields) {
    if (!is_plain_message(field)) continue;
    std::string payload;
    each_field(bytes, [&](const WireField& wire) {
      if (wire.holds(field.number, field.type)) payload += wire.payload;
      return true;
    });

    const MessageTable& inner = field.message();
    void* member = at_offset(value, field.offset);
    load_plain_carriers(inner, payload, member);
    if (inner.unknown_fields == nullptr) continue;
    UnknownFields& unknown = inner.unknown_fields(member) = {};
    each_field(payload, [&](const WireField& wire) {
      if (find_field(inner.fields, wire.number) == nullptr) unknown.append(wire.bytes);
      return true;
    });
  }
}

}  // namespace mayfly::detail
