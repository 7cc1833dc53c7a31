#include "rounded_floats.h"

#include <bit>

#include "quantiser.h"
#include "row_codec.h"
#include "scalar.h"
#include "walk.h"

namespace mayfly::detail {
namespace {

enum class Conversion : std::uint8_t { Round, Compact, Expand };

/// Copies a value, converting each float that has a precision.
class FloatConverter {
 public:
  FloatConverter(Conversion conversion, std::string& out) : conversion_(conversion), out_(out) {}

  bool convert(RoundingScope scope, std::string_view bytes) {
    return convert_message(*scope.type, bytes, 0, scope.is_event, 0);
  }

 private:
  /// `outer` is the precision of the nearest enclosing field that rounds, or 0. Where there is none, a precision on a
  /// plain field is one for columns, and does not apply.
  bool convert_message(const MessageType& type, std::string_view bytes, double outer, bool is_event, int depth) {
    return depth <= max_nesting && each_field(bytes, [&](const WireField& wire) {
             const FieldType* field = type.find(wire.number);
             if (field == nullptr) return copy(wire);
             const bool has_own = field->precision != 0 && (outer != 0 || is_event || field->shape != Shape::Plain);
             const double precision = has_own ? field->precision : outer;
             if (field->shape == Shape::Map || field->message != nullptr)
               return convert_inner(*field, wire, precision, depth);
             if (precision == 0 || !is_floating(field->type)) return copy(wire);
             return convert_floats(*field, wire, {{}, field->type, precision, type.name == "mayfly.Angle"});
           });
  }

  bool copy(const WireField& wire) {
    out_ += wire.bytes;
    return true;
  }

  bool convert_inner(const FieldType& field, const WireField& wire, double precision, int depth) {
    if (wire.type != WireType::Delimited) return copy(wire);
    MessageType entry;
    if (field.shape == Shape::Map)
      entry.fields.push_back({.number = map_value_number, .name = {}, .type = field.type, .message = field.message});
    DelimitedField inner(out_, wire.number);
    if (!convert_message(field.shape == Shape::Map ? entry : *field.message, wire.payload, precision, false, depth + 1))
      return false;
    inner.finish();
    return true;
  }

  bool convert_floats(const FieldType& field, const WireField& wire, const Column& column) {
    const ValueType from = conversion_ == Conversion::Expand ? ValueType::SInt64 : field.type;
    const WireType to = conversion_ == Conversion::Compact ? WireType::Varint : wire_type_of(field.type);
    const auto append = [&](std::uint64_t scalar) {
      const std::int64_t steps =
          conversion_ == Conversion::Expand ? unzigzag(scalar) : to_column(column, static_cast<std::int64_t>(scalar));
      append_scalar(
          out_, to,
          conversion_ == Conversion::Compact ? zigzag(steps) : static_cast<std::uint64_t>(from_column(column, steps)));
    };
    if (is_packed(field, wire)) {
      DelimitedField list(out_, wire.number);
      if (!each_packed(wire.payload, from, append)) return false;
      list.finish();
      return true;
    }
    if (wire.type != wire_type_of(from)) return copy(wire);
    append_tag(out_, wire.number, to);
    append(wire.scalar);
    return true;
  }

  Conversion conversion_;
  std::string& out_;
};

}  // namespace

void round_floats(RoundingScope scope, std::string& bytes) {
  std::string rounded;
  if (FloatConverter(Conversion::Round, rounded).convert(scope, bytes)) bytes = std::move(rounded);
}

std::string_view compact_floats(RoundingScope scope, std::string_view bytes, std::string& buffer) {
  buffer.assign(1, '\0');
  if (!FloatConverter(Conversion::Compact, buffer).convert(scope, bytes) || buffer.size() >= bytes.size()) return bytes;
  std::string expanded = buffer;
  return expand_floats(scope, expanded) && expanded == bytes ? buffer : bytes;
}

bool expand_floats(RoundingScope scope, std::string& bytes) {
  if (!is_compact(bytes)) return true;
  std::string expanded;
  if (!FloatConverter(Conversion::Expand, expanded).convert(scope, std::string_view(bytes).substr(1))) return false;
  bytes = std::move(expanded);
  return true;
}

}  // namespace mayfly::detail
