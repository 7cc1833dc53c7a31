#include "row_codec.h"

#include <bit>
#include <map>
#include <utility>

#include "canonical.h"
#include "message_type.h"
#include "quantiser.h"
#include "rounded_floats.h"
#include "scalar.h"
#include "validate.h"
#include "wire.h"

namespace mayfly::detail {
namespace {

/// Yields column and blob indices in the order that Layout assigned them.
class LeafCursor {
 public:
  using Oneofs = std::map<int, std::size_t>;

  std::size_t next_column() { return columns_++; }
  /// `oneofs` holds the oneofs seen so far in the field's message.
  std::size_t blob_of(const FieldType& field, Oneofs& oneofs) {
    if (field.shape != Shape::Oneof) return blobs_++;
    const auto [entry, is_new] = oneofs.emplace(field.oneof, blobs_);
    if (is_new) ++blobs_;
    return entry->second;
  }

 private:
  std::size_t columns_ = 0;
  std::size_t blobs_ = 0;
};

bool is_column(const FieldType& field) { return field.shape == Shape::Plain && is_scalar(field.type); }

/// `bytes` must be canonical, so that its fields are in the same order as `message.fields`.
void split(const ComponentType& type, const MessageType& message, std::string_view bytes, LeafCursor& cursor,
           Row& row) {
  WireReader reader(bytes);
  const auto read = [&reader] {
    WireField wire;
    return !reader.done() && reader.read_field(wire) ? wire : WireField{};
  };
  WireField next = read();
  LeafCursor::Oneofs oneofs;
  for (const FieldType& field : message.fields) {
    if (!field.flattens() && !is_column(field)) {
      std::string& blob = row.blobs[cursor.blob_of(field, oneofs)];
      for (; next.number == field.number; next = read()) blob += next.bytes;
      continue;
    }
    const WireField wire = next.number == field.number ? std::exchange(next, read()) : WireField{};
    if (field.flattens()) {
      split(type, *field.message, wire.payload, cursor, row);
    } else {
      const std::size_t index = cursor.next_column();
      row.columns[index] = to_column(type.columns[index], from_wire(field.type, wire.scalar));
    }
  }
}

void join(const ComponentType& type, const MessageType& message, RowView row, LeafCursor& cursor, std::string& out) {
  LeafCursor::Oneofs oneofs;
  for (const FieldType& field : message.fields) {
    if (field.flattens()) {
      DelimitedField inner(out, field.number);
      join(type, *field.message, row, cursor, out);
      if (inner.empty()) {
        inner.discard();
      } else {
        inner.finish();
      }
    } else if (is_column(field)) {
      const std::size_t index = cursor.next_column();
      const std::int64_t scalar = from_column(type.columns[index], row.columns[index]);
      if (scalar == 0) continue;
      append_tag(out, field.number, wire_type_of(field.type));
      append_scalar(out, wire_type_of(field.type), to_wire(field.type, scalar));
    } else {
      const std::string& blob = row.blobs[cursor.blob_of(field, oneofs)];
      if (field.shape != Shape::Oneof || starts_with_field(blob, field.number)) out += blob;
    }
  }
}

}  // namespace

std::int64_t to_column(const Column& column, std::int64_t scalar) {
  if (column.precision == 0) return scalar;
  return Quantiser(column).quantise(column.type == ValueType::Float
                                        ? std::bit_cast<float>(static_cast<std::uint32_t>(scalar))
                                        : std::bit_cast<double>(scalar));
}

std::int64_t from_column(const Column& column, std::int64_t value) {
  if (column.precision == 0) return narrow(storage_of(column.type), value);
  const Quantiser quantiser(column);
  if (column.type == ValueType::Float) return std::bit_cast<std::uint32_t>(quantiser.dequantise<float>(value));
  return std::bit_cast<std::int64_t>(quantiser.dequantise<double>(value));
}

bool decode_row(const ComponentType& type, std::string_view bytes, Row& row) {
  if (!is_valid(*type.message, bytes)) return false;
  // Rows are compared bytewise, so each value must have exactly one encoding.
  std::string canonical;
  append_canonical(*type.message, bytes, canonical, Unknown::Keep);
  row.columns.resize(type.columns.size());
  row.blobs.assign(type.blobs.size(), {});
  LeafCursor cursor;
  split(type, *type.message, canonical, cursor, row);
  for (std::size_t blob = 0; blob < type.blobs.size(); ++blob) {
    if (type.blobs[blob].is_rounded) round_floats(scope_of(type.blobs[blob]), row.blobs[blob]);
  }
  return true;
}

std::string encode_row(const ComponentType& type, RowView row) {
  std::string bytes;
  LeafCursor cursor;
  join(type, *type.message, row, cursor, bytes);
  return bytes;
}

}  // namespace mayfly::detail
