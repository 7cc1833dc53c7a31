#include "canonical.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "scalar.h"
#include "walk.h"

namespace mayfly::detail {
namespace {

/// The occurrences of one field, in wire order.
using Pieces = std::span<const WireField>;

/// A message's position within the outermost message.
struct Level {
  Unknown unknown_in_blobs;
  int depth = 0;
  bool is_in_blob = false;

  [[nodiscard]] Level inside(const FieldType& field) const {
    return {unknown_in_blobs, depth + 1, is_in_blob || !field.flattens()};
  }
};

void append_message(const MessageType& type, std::string_view bytes, Level level, std::string& out);

/// The known fields, sorted by number. A case of a oneof discards any other case that came before it.
std::vector<WireField> read_pieces(const MessageType& type, std::string_view bytes) {
  std::vector<WireField> pieces;
  std::map<int, std::pair<std::uint32_t, const char*>> last_cases;
  each_field(bytes, [&](const WireField& wire) {
    const FieldType* field = type.find(wire.number);
    if (field == nullptr || !fits(*field, wire)) return true;
    if (field->shape == Shape::Oneof && last_cases[field->oneof].first != wire.number) {
      last_cases[field->oneof] = {wire.number, wire.bytes.data()};
    }
    pieces.push_back(wire);
    return true;
  });
  std::erase_if(pieces, [&](const WireField& wire) {
    const FieldType& field = *type.find(wire.number);
    return field.shape == Shape::Oneof && wire.bytes.data() < last_cases[field.oneof].second;
  });
  std::ranges::sort(pieces, {}, [](const WireField& wire) { return std::pair(wire.number, wire.bytes.data()); });
  return pieces;
}

void append_number(ValueType type, std::uint64_t scalar, std::string& out) {
  append_scalar(out, wire_type_of(type), to_wire(type, from_wire(type, scalar)));
}

/// Appends one value: the last piece, or for a message, all pieces merged.
void append_value(const FieldType& field, Pieces pieces, bool omit_default, Level level, std::string& out) {
  const WireField last = pieces.empty() ? WireField{} : pieces.back();
  if (is_scalar(field.type)) {
    if (omit_default && from_wire(field.type, last.scalar) == 0) return;
    append_tag(out, field.number, wire_type_of(field.type));
    append_number(field.type, last.scalar, out);
    return;
  }
  DelimitedField delimited(out, field.number);
  if (field.type == ValueType::Message) {
    std::string merged;
    for (const WireField& piece : pieces) merged += piece.payload;
    append_message(*field.message, merged, level.inside(field), out);
  } else {
    out += last.payload;
  }
  if (omit_default && delimited.empty()) {
    delimited.discard();
  } else {
    delimited.finish();
  }
}

void append_numbers(const FieldType& field, Pieces pieces, std::string& out) {
  std::string numbers;
  const auto append = [&](std::uint64_t scalar) {
    if (!field.packed) append_tag(numbers, field.number, wire_type_of(field.type));
    append_number(field.type, scalar, numbers);
  };
  for (const WireField& piece : pieces) {
    if (piece.type == WireType::Delimited) {
      each_packed(piece.payload, field.type, append);
    } else {
      append(piece.scalar);
    }
  }
  if (field.packed && !numbers.empty()) {
    append_tag(out, field.number, WireType::Delimited);
    append_scalar(out, WireType::Varint, numbers.size());
  }
  out += numbers;
}

std::vector<WireField> pieces_of(const FieldType& half, std::string_view entry) {
  std::vector<WireField> pieces;
  each_field(entry, [&](const WireField& wire) {
    if (wire.holds(half.number, half.type)) pieces.push_back(wire);
    return true;
  });
  return pieces;
}

void append_map(const FieldType& field, Pieces pieces, Level level, std::string& out) {
  const FieldType key{.number = map_key_number, .name = {}, .type = field.key_type};
  const FieldType value{.number = map_value_number, .name = {}, .type = field.type, .message = field.message};
  std::map<std::pair<std::uint64_t, std::string_view>, std::string_view> entries;
  for (const WireField& piece : pieces) {
    const std::vector<WireField> keys = pieces_of(key, piece.payload);
    const WireField last = keys.empty() ? WireField{} : keys.back();
    entries[{key_rank(key.type, from_wire(key.type, last.scalar)), last.payload}] = piece.payload;
  }
  for (const auto& [rank, entry] : entries) {
    DelimitedField delimited(out, field.number);
    append_value(key, pieces_of(key, entry), /*omit_default=*/false, level.inside(field), out);
    // At the nesting limit the entry fits but a message inside it does not, so a default value is omitted.
    append_value(value, pieces_of(value, entry), /*omit_default=*/level.depth + 1 >= max_nesting, level.inside(field),
                 out);
    delimited.finish();
  }
}

void append_field(const FieldType& field, Pieces pieces, Level level, std::string& out) {
  if (field.shape == Shape::Map) {
    append_map(field, pieces, level, out);
  } else if (field.shape != Shape::Repeated) {
    append_value(field, pieces, /*omit_default=*/field.shape == Shape::Plain, level, out);
  } else if (is_scalar(field.type)) {
    append_numbers(field, pieces, out);
  } else {
    for (const WireField& piece : pieces) append_value(field, {&piece, 1}, /*omit_default=*/false, level, out);
  }
}

void append_message(const MessageType& type, std::string_view bytes, Level level, std::string& out) {
  if (level.is_in_blob && level.unknown_in_blobs == Unknown::Keep) {
    each_field(bytes, [&](const WireField& wire) {
      if (type.find(wire.number) == nullptr) out += wire.bytes;
      return true;
    });
  }
  const std::vector<WireField> pieces = read_pieces(type, bytes);
  for (auto first = pieces.begin(); first != pieces.end();) {
    const auto last = std::ranges::upper_bound(first, pieces.end(), first->number, {}, &WireField::number);
    append_field(*type.find(first->number), {first, last}, level, out);
    first = last;
  }
}

}  // namespace

void append_canonical(const MessageType& type, std::string_view bytes, std::string& out, Unknown in_blobs) {
  append_message(type, bytes, {in_blobs}, out);
}

void append_canonical(const FieldType& field, std::string_view bytes, int depth, std::string& out) {
  std::vector<WireField> pieces;
  each_field(bytes, [&](const WireField& wire) {
    if (wire.number == field.number && fits(field, wire)) pieces.push_back(wire);
    return true;
  });
  if (!pieces.empty()) append_field(field, pieces, {Unknown::Keep, depth}, out);
}

}  // namespace mayfly::detail
