#include "dynamic_value.h"

#include <tuple>

#include "base/error_exception.h"
#include "schema/canonical.h"
#include "schema/filter_lists.h"
#include "schema/placement.h"
#include "schema/validate.h"
#include "schema/walk.h"

namespace mayfly::detail {
namespace {

bool are_alternatives(const FieldType& one, const FieldType& other) {
  return one.shape == Shape::Oneof && other.shape == Shape::Oneof && one.oneof == other.oneof;
}

std::string occurrences_of(const MessageType& type, std::string_view bytes, const FieldType& field) {
  std::string found;
  each_field(bytes, [&](const WireField& wire) {
    const FieldType* other = type.find(wire.number);
    if (other == nullptr || !fits(*other, wire)) return true;
    if (other == &field) {
      found += wire.bytes;
    } else if (are_alternatives(field, *other)) {
      found.clear();
    }
    return true;
  });
  return found;
}

/// The occurrences of a message are merged. Of any other field, the last counts.
std::string payload_of(const FieldType& field, std::string_view occurrences) {
  std::string payload;
  each_field(occurrences, [&](const WireField& wire) {
    field.message != nullptr ? payload.append(wire.payload) : payload.assign(wire.payload);
    return true;
  });
  return payload;
}

void append_delimited(std::string& out, std::uint32_t number, std::string_view payload) {
  DelimitedField delimited(out, number);
  out += payload;
  delimited.finish();
}

std::string scalar_field(std::uint32_t number, ValueType type, std::uint64_t wire_scalar) {
  std::string bytes;
  append_tag(bytes, number, wire_type_of(type));
  append_scalar(bytes, wire_type_of(type), wire_scalar);
  return bytes;
}

std::string replace_field(const MessageType& type, std::string_view bytes, FieldPath path,
                          std::string_view occurrences) {
  const FieldType& field = *type.find(path.front());
  std::string out;
  each_field(bytes, [&](const WireField& wire) {
    const FieldType* other = type.find(wire.number);
    if (other == nullptr || (other != &field && !are_alternatives(field, *other))) out += wire.bytes;
    return true;
  });
  if (path.size() == 1) return out.append(occurrences);
  const std::string inner = payload_of(field, occurrences_of(type, bytes, field));
  append_delimited(out, field.number, replace_field(*field.message, inner, path.subspan(1), occurrences));
  return out;
}

void append_blobs(const MessageTable& table, const void* value, int depth, std::string& out) {
  for (const FieldTable& field : table.fields) {
    if (field.shape == Shape::Plain && field.type == ValueType::Message) {
      DelimitedField inner(out, field.number);
      append_blobs(field.message(), at_offset(value, field.offset), depth + 1, out);
      inner.empty() ? inner.discard() : inner.finish();
    } else if (field.shape != Shape::Plain || !is_scalar(field.type)) {
      std::ignore = encode_fields({&field, 1}, value, depth, out);
    }
  }
}

void require_valid(const MessageType& type, std::string_view bytes) {
  if (is_valid(type, bytes)) return;
  throw ErrorException(ErrorCode::Malformed, "that is not a valid " + type.name +
                                                 ": it must be well-formed, have UTF-8 strings, and nest at most " +
                                                 std::to_string(max_nesting) + " messages deep");
}

}  // namespace

DynamicField::DynamicField(const DynamicType& type, FieldPath path) : path(path) {
  if (path.empty()) throw ErrorException(ErrorCode::InvalidArgument, "a field needs a number");
  for (const std::uint32_t number : path) {
    if (field != nullptr && (field->message == nullptr || is_list()))
      throw ErrorException(ErrorCode::InvalidArgument, describe() + " has no fields inside it");
    parent = field != nullptr ? field->message : type.message;
    field = parent->find(number);
    if (field == nullptr)
      throw ErrorException(ErrorCode::NotFound, parent->name + " has no field " + std::to_string(number));
  }
  if (type.component == nullptr || field->shape != Shape::Plain || !is_scalar(field->type)) return;
  if (const auto placed = place_field(type.channel->table(), path.first(path.size() - 1), path.back()))
    offset = placed->offset;
}

std::string DynamicField::describe() const {
  return parent->name + "." + field->name + " (" + detail::describe(*field) + ")";
}

std::string DynamicValue::encode() const {
  if (type_.component == nullptr) return *static_cast<const std::string*>(data_);
  return encode_payload(type_.channel->table(), data_);
}

std::string DynamicValue::encode_canonical() const {
  std::string bytes;
  append_canonical(*type_.message, encode(), bytes, Unknown::Keep);
  return bytes;
}

std::string DynamicValue::encode_blobs() const {
  if (type_.component == nullptr) return encode();
  std::string bytes;
  append_blobs(type_.channel->table(), data_, 0, bytes);
  return bytes;
}

void DynamicValue::decode(std::string_view bytes) const {
  require_valid(*type_.message, bytes);
  if (type_.component == nullptr) return void(static_cast<std::string*>(data_)->assign(bytes));
  const std::span<const FieldTable> fields = type_.channel->table().fields;
  for (const FieldTable& field : fields) reset_field(field, data_);
  std::ignore = decode_fields(fields, bytes, 0, data_, Unknown::Keep);
}

bool DynamicValue::has(const DynamicField& at) const {
  std::string canonical;
  append_canonical(*at.field, read(at), 0, canonical);
  return !canonical.empty();
}

std::int64_t DynamicValue::scalar(const DynamicField& at) const {
  if (at.offset) return load_scalar(storage_of(at.field->type), at_offset(data_, *at.offset));
  std::uint64_t last = 0;
  each_field(read(at), [&last](const WireField& wire) {
    last = wire.scalar;
    return true;
  });
  return from_wire(at.field->type, last);
}

void DynamicValue::set_scalar(const DynamicField& at, std::int64_t scalar) const {
  const ValueType type = at.field->type;
  at.offset ? store_scalar(storage_of(type), at_offset(data_, *at.offset), scalar)
            : write(at, scalar_field(at.field->number, type, to_wire(type, scalar)));
}

std::string DynamicValue::payload(const DynamicField& at) const { return payload_of(*at.field, read(at)); }

void DynamicValue::set_payload(const DynamicField& at, std::string_view payload) const {
  std::string bytes;
  append_delimited(bytes, at.field->number, payload);
  write(at, bytes);
}

std::vector<std::string> DynamicValue::items(const DynamicField& at) const {
  const FieldType& field = *at.field;
  std::string canonical;
  append_canonical(field, read(at), 0, canonical);
  std::vector<std::string> items;
  if (canonical == empty_filter(at.parent->name + "." + field.name)) return items;
  const auto add_scalar = [&](std::uint64_t scalar) { items.push_back(scalar_field(1, field.type, scalar)); };
  each_field(canonical, [&](const WireField& wire) {
    if (is_packed(field, wire)) return each_packed(wire.payload, field.type, add_scalar);
    if (field.shape == Shape::Map || field.message != nullptr) {
      items.emplace_back(wire.payload);
    } else {
      is_scalar(field.type) ? add_scalar(wire.scalar) : append_delimited(items.emplace_back(), 1, wire.payload);
    }
    return true;
  });
  return items;
}

void DynamicValue::set_items(const DynamicField& at, std::span<const std::string> items) const {
  const FieldType& field = *at.field;
  if (items.empty()) return write(at, empty_filter(at.parent->name + "." + field.name).value_or(""));
  std::string bytes;
  for (const std::string& item : items) {
    if (field.shape == Shape::Map || field.message != nullptr) {
      append_delimited(bytes, field.number, item);
      continue;
    }
    WireField last;
    each_field(item, [&](const WireField& wire) {
      if (wire.holds(1, field.type)) last = wire;
      return true;
    });
    is_scalar(field.type) ? void(bytes += scalar_field(field.number, field.type, last.scalar))
                          : append_delimited(bytes, field.number, last.payload);
  }
  write(at, bytes);
}

std::string DynamicValue::read(const DynamicField& at) const {
  std::string buffer;
  std::string_view bytes = bytes_with(at.path.front(), buffer);
  const MessageType* type = type_.message;
  for (const std::uint32_t number : at.path.first(at.path.size() - 1)) {
    const FieldType& field = *type->find(number);
    bytes = buffer = payload_of(field, occurrences_of(*type, bytes, field));
    type = field.message;
  }
  return occurrences_of(*type, bytes, *at.field);
}

void DynamicValue::write(const DynamicField& at, std::string_view occurrences) const {
  // Otherwise clearing one case of a oneof would clear another, and clearing inside an optional would set it.
  if (occurrences.empty() && read(at).empty()) return;
  std::string buffer;
  std::string bytes = replace_field(*type_.message, bytes_with(at.path.front(), buffer), at.path, occurrences);
  require_valid(*type_.message, bytes);
  if (type_.component == nullptr) return static_cast<std::string*>(data_)->swap(bytes);
  const FieldTable* field = find_field(type_.channel->table().fields, at.path.front());
  reset_field(*field, data_);
  std::ignore = decode_fields({field, 1}, bytes, 0, data_, Unknown::Keep);
}

std::string_view DynamicValue::bytes_with(std::uint32_t number, std::string& buffer) const {
  if (type_.component == nullptr) return *static_cast<const std::string*>(data_);
  // It cannot fail, since every write is checked.
  std::ignore = encode_fields({find_field(type_.channel->table().fields, number), 1}, data_, 0, buffer);
  return buffer;
}

}  // namespace mayfly::detail
