#include "field_writer.h"

#include <fmt/format.h>

#include <array>

#include "names.h"
#include "schema/filter_lists.h"
#include "schema/wire.h"

namespace mayfly::generator::csharp {
namespace {

using detail::Shape;
using detail::ValueType;

/// The name of the type in ProtoReader's and ProtoWriter's methods.
std::string_view method_of(ValueType type) {
  constexpr auto names = std::to_array<std::string_view>({"Bool", "Int32", "Int32", "Int64", "UInt32", "UInt64",
                                                          "SInt32", "SInt64", "Fixed32", "Fixed64", "SFixed32",
                                                          "SFixed64", "Float", "Double", "String", "Bytes", "Message"});
  return names.at(static_cast<std::size_t>(type));
}

std::string tag_of(std::uint32_t number, detail::WireType type) {
  return fmt::format("{}u", number << 3U | static_cast<unsigned>(type));
}
std::string tag_of(std::uint32_t number, ValueType type) { return tag_of(number, detail::wire_type_of(type)); }
std::string storage_name(const FieldDescriptor& field) { return fmt::format("mayfly_{}", field.number()); }

/// An expression for the next value. A message is merged into `old`.
std::string read_value(const FieldDescriptor& field, ValueType type, std::string_view reader, std::string_view old) {
  if (type == ValueType::Message) return fmt::format("{}.ReadMessage({})", reader, old);
  return fmt::format("{}{}.Read{}()", type == ValueType::Enum ? "(" + value_type_of(field) + ")" : "", reader,
                     method_of(type));
}

std::string write_value(ValueType type, std::string_view value) {
  return fmt::format("writer.Write{}({}{});", method_of(type), type == ValueType::Enum ? "(int)" : "", value);
}

std::string write_tagged(std::uint32_t number, ValueType type, std::string_view value) {
  return fmt::format("writer.WriteTag({}); {}", tag_of(number, type), write_value(type, value));
}

std::string default_of(const FieldDescriptor& field) {
  return field.type() == FieldDescriptor::TYPE_STRING ? "\"\"" : "default(" + value_type_of(field) + ")";
}

}  // namespace

std::string value_type_of(const FieldDescriptor& field) {
  const FieldDescriptor& value = value_field(field);
  switch (value.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return full_name(*value.message_type());
    case FieldDescriptor::CPPTYPE_ENUM:
      return full_name(*value.enum_type());
    case FieldDescriptor::CPPTYPE_STRING:
      return value.type() == FieldDescriptor::TYPE_BYTES ? "global::Mayfly.Repeated<byte>" : "string";
    case FieldDescriptor::CPPTYPE_INT32:
      return "int";
    case FieldDescriptor::CPPTYPE_UINT32:
      return "uint";
    case FieldDescriptor::CPPTYPE_INT64:
      return "long";
    case FieldDescriptor::CPPTYPE_UINT64:
      return "ulong";
    default:
      return std::string(value.cpp_type_name());
  }
}

FieldWriter::FieldWriter(const detail::SchemaModel& model, const FieldDescriptor& field)
    : field_(field),
      type_(model_of(model, field)),
      name_(name_of(field)),
      storage_(storage_name(field)),
      value_(value_type_of(field)) {}

bool FieldWriter::is_optional() const { return type_.shape == Shape::Optional || type_.shape == Shape::Oneof; }

bool FieldWriter::is_public_field() const {
  return type_.shape == Shape::Plain ? type_.type != ValueType::String : type_.shape == Shape::Optional && !type_.boxed;
}

std::string FieldWriter::member_type() const {
  if (type_.shape == Shape::Repeated) return fmt::format("global::Mayfly.Repeated<{}>", value_);
  if (type_.shape == Shape::Map)
    return fmt::format("global::Mayfly.Map<{}, {}>", value_type_of(*field_.message_type()->map_key()), value_);
  return is_optional() && type_.type != ValueType::String ? value_ + "?" : value_;
}

Lines FieldWriter::storage() const {
  if (is_public_field()) return {};
  std::string type = member_type();
  if (type_.shape == Shape::Repeated || type_.boxed) type = value_ + "[]";
  if (type_.shape == Shape::Map) type = "global::System.Collections.Generic.Dictionary" + type.substr(type.find('<'));
  return {fmt::format("private {} {};", type, storage_)};
}

Lines FieldWriter::member() const {
  const std::string declaration = fmt::format("public {} {}", member_type(), name_);
  if (is_public_field()) return {declaration + ";"};
  if (is_optional()) return optional_member();
  if (type_.shape == Shape::Plain)
    return {
        fmt::format("{} {{ get {{ return {} ?? \"\"; }} set {{ {} = value; }} }}", declaration, storage_, storage_)};
  return {fmt::format("{} {{ get {{ return {}; }} set {{ {} = global::Mayfly.Internal.Collections.Unwrap(value); }} }}",
                      declaration, storage_, storage_)};
}

Lines FieldWriter::optional_member() const {
  Lines lines{fmt::format("public {} {}", member_type(), name_), "{"};
  lines.push_back(type_.boxed
                      ? fmt::format("    get {{ return {0} != null ? {0}[0] : ({1})null; }}", storage_, member_type())
                      : fmt::format("    get {{ return {}; }}", storage_));
  lines.insert(lines.end(), {"    set", "    {"});
  const OneofDescriptor* oneof = field_.real_containing_oneof();
  for (int index = 0; oneof != nullptr && index < oneof->field_count(); ++index) {
    if (oneof->field(index) != &field_)
      lines.push_back(fmt::format("        if (value != null) {} = null;", storage_name(*oneof->field(index))));
  }
  lines.push_back(fmt::format("        {} = {};", storage_,
                              type_.boxed ? "value != null ? new[] { value.Value } : null" : "value"));
  lines.insert(lines.end(), {"    }", "}"});
  return lines;
}

Lines FieldWriter::before_reading() const {
  if (type_.shape != Shape::Repeated) return {};
  return {fmt::format("var items{} = default(global::Mayfly.Internal.ListBuilder<{}>);", type_.number, value_)};
}

Lines FieldWriter::read() const {
  const std::string label = "case " + tag_of(type_.number, type_.type) + ": ";
  if (type_.shape == Shape::Map) return read_map();
  if (type_.shape != Shape::Repeated) {
    const std::string old = "this." + name_ + (is_optional() ? ".GetValueOrDefault()" : "");
    return {fmt::format("{}this.{} = {}; break;", label, name_, read_value(field_, type_.type, "reader", old))};
  }
  Lines lines{fmt::format("{}items{}.Add({}); break;", label, type_.number,
                          read_value(field_, type_.type, "reader", default_of(field_)))};
  if (is_scalar(type_.type)) {
    lines.push_back(fmt::format(
        "case {}: for (var packed = reader.ReadPacked(); packed.HasMore;) items{}.Add({}); break;",
        tag_of(type_.number, detail::WireType::Delimited), type_.number, read_value(field_, type_.type, "packed", "")));
  }
  return lines;
}

Lines FieldWriter::read_map() const {
  const FieldDescriptor& key = *field_.message_type()->map_key();
  return {fmt::format("case {}:", tag_of(type_.number, detail::WireType::Delimited)),
          "{",
          fmt::format("    var key = {};", default_of(key)),
          fmt::format("    var item = {};", default_of(value_field(field_))),
          "    for (var entry = reader.ReadNested(); entry.Next();)",
          "    {",
          fmt::format("        if (entry.Tag == {}) key = {};", tag_of(detail::map_key_number, type_.key_type),
                      read_value(key, type_.key_type, "entry", "")),
          fmt::format("        else if (entry.Tag == {}) item = {};", tag_of(detail::map_value_number, type_.type),
                      read_value(field_, type_.type, "entry", "item")),
          "        else entry.Skip();",
          "    }",
          fmt::format("    global::Mayfly.Internal.Collections.Put(ref {}, key, item);", storage_),
          "    break;",
          "}"};
}

Lines FieldWriter::after_reading() const {
  if (type_.shape != Shape::Repeated) return {};
  Lines lines{fmt::format("items{}.AppendTo(ref {});", type_.number, storage_)};
  if (is_optional_list(field_)) {
    const std::string item = storage_ + "[0]";
    const std::string is_unmatchable =
        type_.type == ValueType::String ? item + " == \"mayfly:nobody\""
        : type_.type == ValueType::Message
            ? fmt::format("{}.Equals(new {} {{ Entities = new ulong[0] }})", item, value_)
            : item + " == 0";
    lines.push_back(
        fmt::format("if ({0} != null && {0}.Length == 1 && {1}) {0} = new {2}[0];", storage_, is_unmatchable, value_));
  }
  return lines;
}

Lines FieldWriter::write() const {
  const std::string member = "this." + name_;
  if (type_.shape == Shape::Repeated) return write_list();
  if (type_.shape == Shape::Map) {
    return {
        fmt::format("foreach (var entry in {})", member),
        "{",
        fmt::format("    int start = writer.BeginDelimited({});", tag_of(type_.number, detail::WireType::Delimited)),
        "    " + write_tagged(detail::map_key_number, type_.key_type, "entry.Key"),
        "    " + write_tagged(detail::map_value_number, type_.type, "entry.Value"),
        "    writer.EndDelimited(start);",
        "}"};
  }
  if (is_optional())
    return {fmt::format(
        "if ({} != null) {{ {} }}", member,
        write_tagged(type_.number, type_.type, type_.type == ValueType::String ? member : member + ".Value"))};
  if (type_.type == ValueType::Message)
    return {fmt::format("writer.WriteUnlessEmpty({}, {});", tag_of(type_.number, type_.type), member)};
  return {fmt::format("if (global::Mayfly.Internal.ProtoWriter.IsSet({}{})) {{ {} }}",
                      type_.type == ValueType::Enum ? "(int)" : "", member,
                      write_tagged(type_.number, type_.type, member))};
}

Lines FieldWriter::write_list() const {
  const std::string loop = fmt::format("foreach (var item in this.{})", name_);
  Lines lines;
  if (const auto empty = detail::empty_filter(field_.full_name())) {
    std::string numbers;
    for (const char byte : *empty) numbers += fmt::format("{}, ", static_cast<unsigned char>(byte));
    lines.push_back(
        fmt::format("if ({0} != null && {0}.Length == 0) writer.WriteRaw(new byte[] {{ {1}}});", storage_, numbers));
  }
  if (!type_.packed) {
    lines.push_back(fmt::format("{} {{ {} }}", loop, write_tagged(type_.number, type_.type, "item")));
    return lines;
  }
  lines.insert(
      lines.end(),
      {fmt::format("if (this.{}.Count != 0)", name_), "{",
       fmt::format("    int start = writer.BeginDelimited({});", tag_of(type_.number, detail::WireType::Delimited)),
       fmt::format("    {} {}", loop, write_value(type_.type, "item")), "    writer.EndDelimited(start);", "}"});
  return lines;
}

}  // namespace mayfly::generator::csharp
