#include <array>
#include <map>

#include "schema/descriptor_set.h"
#include "schema/options.h"
#include "structs.h"
#include "text.h"
#include "writers.h"

namespace mayfly::generator {
namespace {

using detail::Shape;

std::string spell(detail::ValueType type) {
  constexpr std::array names{"Bool",   "Enum",   "Int32",   "Int64",   "UInt32",   "UInt64",
                             "SInt32", "SInt64", "Fixed32", "Fixed64", "SFixed32", "SFixed64",
                             "Float",  "Double", "String",  "Bytes",   "Message"};
  return std::string("ValueType::") + names.at(static_cast<std::size_t>(type));
}

std::string spell(Shape shape) {
  constexpr std::array names{"Plain", "Optional", "Repeated", "Map", "Oneof"};
  return names.at(static_cast<std::size_t>(shape));
}

std::string table_entry(const FieldDescriptor& field, const detail::FieldType& type, std::size_t member) {
  const std::string sample = "sample." + member_name(field);
  std::string entry = "{.number = " + std::to_string(type.number) + ", .type = " + spell(type.type);
  if (type.shape != Shape::Plain) entry += ", .shape = Shape::" + spell(type.shape);
  if (type.shape == Shape::Map) entry += ", .key_type = " + spell(type.key_type);
  if (field.is_packed()) entry += ", .packed = true";
  entry += ", .member = " + std::to_string(member) + ", .offset = offset_in(&sample, &" + sample + ")";
  if (type.shape != Shape::Plain) {
    const std::string index = type.shape == Shape::Oneof ? ", " + std::to_string(field.index_in_oneof() + 1) : "";
    entry += ",\n       .container = &container<" + (is_optional_list(field) ? "OptionalList" : spell(type.shape)) +
             "Access<decltype(" + sample + ")" + index + ">>";
  }
  if (type.message != nullptr) entry += ", .message = &Reflect<" + value_type(field) + ">::table";
  return entry + "}";
}

const char* rotation_kind_of(const Descriptor& message) {
  if (message.full_name() == "mayfly.Angle") return ", RotationKind::Angle";
  return message.full_name() == "mayfly.Quat" ? ", RotationKind::Quat" : "";
}

void write_table(const detail::SchemaModel& model, const Carriers& carriers, const Descriptor& message, Text& text) {
  const std::vector<const FieldDescriptor*> members = members_of(message);
  std::map<int, std::string> entries;
  for (std::size_t member = 0; member < members.size(); ++member) {
    const OneofDescriptor* oneof = members[member]->real_containing_oneof();
    for (int index = 0; index < (oneof != nullptr ? oneof->field_count() : 1); ++index) {
      const FieldDescriptor& field = oneof != nullptr ? *oneof->field(index) : *members[member];
      entries[field.number()] = table_entry(field, model_of(model, field), member);
    }
  }

  const std::string name = qualified_name(message);
  text.line("\nconst MessageTable& Reflect<", name, ">::table() {");
  if (!entries.empty()) {
    text.line("  static const ", name, " sample{};");
    text.line("  static const FieldTable fields[]{");
    for (const auto& entry : entries) text.line("      ", entry.second, ",");
    text.line("  };");
  }
  text.line("  static constexpr MessageTable table{", entries.empty() ? "{}" : "fields", ", ", members.size(), ", ",
            detail::component_option(message) ? "&with_scratch<" + name + ">" : "nullptr",
            carriers.contains(message) ? ", &unknown_fields_of<" + name + ">" : ", nullptr", rotation_kind_of(message),
            "};");
  text.line("  return table;\n}");
}

}  // namespace

std::string write_source(const detail::SchemaModel& model, const Carriers& carriers, const Files& files) {
  Text text(files.size() == 1 ? std::string(files.front()->name()) : "the built-in files");
  for (const FileDescriptor* file : files) text.line("#include <", output_stem(*file), ".h>");
  text.line("\n#include <mayfly/schema/containers.h>");
  text.line("\nnamespace mayfly::detail {");
  for (const FileDescriptor* file : files) {
    for (const Descriptor* message : detail::messages_of(*file)) {
      write_table(model, carriers, *message, text);
    }
  }
  text.line("\n}  // namespace mayfly::detail");
  return text.str();
}

}  // namespace mayfly::generator
