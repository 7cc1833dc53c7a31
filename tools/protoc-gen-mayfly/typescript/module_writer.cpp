#include "module_writer.h"

#include <google/protobuf/descriptor.pb.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "../text.h"
#include "names.h"
#include "schema/descriptor_set.h"
#include "schema/filter_lists.h"
#include "schema/options.h"

namespace mayfly::generator::typescript {
namespace {

bool is_standard(const FileDescriptor& file) { return file.name() == detail::standard_file; }

/// A string literal. Any byte that could end the literal or its line is escaped.
std::string literal(std::string_view bytes, bool is_text = true) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "'";
  for (const char letter : bytes) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= ' ' && byte != '\'' && byte != '\\' && (byte < 0x7F || (is_text && byte > 0x7F))) {
      text += letter;
    } else {
      text.append("\\x").append(1, digits[byte / 16]).append(1, digits[byte % 16]);
    }
  }
  return text + "'";
}

/// In an object literal, a plain `__proto__` sets the prototype.
std::string key(std::string_view name) { return name == "__proto__" ? "['__proto__']" : std::string(name); }

/// Clears what the client does not read, since it would only add to a page's download.
void trim(google::protobuf::RepeatedPtrField<google::protobuf::DescriptorProto>& messages) {
  for (google::protobuf::DescriptorProto& message : messages) {
    for (google::protobuf::FieldDescriptorProto& field : *message.mutable_field()) {
      field.clear_json_name();
      if (field.label() == google::protobuf::FieldDescriptorProto::LABEL_OPTIONAL) field.clear_label();
    }
    trim(*message.mutable_nested_type());
  }
}

// The client cannot compile code at run time, and access by a computed key is several times slower. So each field gets
// the two pieces of code that an update runs.

/// The members that have a bit of their own in an update's mask.
constexpr std::size_t masked_members = 30;

std::string setter(const std::string& property) {
  return "\n  " + property + ": (to, from, n) => { for (let i = 0; i < n; i++) to[i]!." + property + " = from[i]!; },";
}

std::string pick(const std::string& property, std::size_t member) {
  return "\n  if (mask & " + std::to_string(1U << member) + ") to." + property + " = from." + property + ";";
}

class ModuleWriter {
 public:
  ModuleWriter(const detail::SchemaModel& model, const FileDescriptor& file)
      : model_(model), file_(file), exports_(file), schema_(is_standard(file) ? "standardSchema" : "schema") {}

  std::string write(bool builtin) {
    std::string imports;
    for (int index = 0; index < file_.dependency_count(); ++index) {
      const FileDescriptor& import = *file_.dependency(index);
      if (!detail::is_options_file(import.name()) && !is_standard(import)) imports += ", " + alias(import) + ".schema";
    }
    write_descriptor(builtin ? "[" : "[$.standardSchema" + imports, builtin);
    for (int index = 0; index < file_.enum_type_count(); ++index) write_enum(*file_.enum_type(index));
    for (const Descriptor* message : detail::messages_of(file_)) {
      write_message(*message, builtin);
      for (int index = 0; index < message->enum_type_count(); ++index) write_enum(*message->enum_type(index));
    }
    for (int index = 0; index < file_.service_count(); ++index) write_service(*file_.service(index));

    Text text(file_.name());
    text.line("/* eslint-disable */");
    text.line("import * as $ from ",
              literal(builtin ? relative_specifier(file_, "../schema/define.js") : "@mayfly/client"), ";");
    for (const FileDescriptor* import : imports_) {
      text.line("import * as ", alias(*import), " from ",
                literal(relative_specifier(file_, module_stem(*import) + ".js")), ";");
    }
    return text.str() + body_;
  }

 private:
  template <class... Parts>
  void line(const Parts&... parts) {
    (body_.append(parts), ...);
    body_ += '\n';
  }

  template <class Declaration>
  void comment(std::string_view indent, const Declaration& declaration) {
    google::protobuf::SourceLocation location;
    if (!declaration.GetSourceLocation(&location)) return;
    std::string text = location.leading_comments + location.trailing_comments;
    std::erase(text, '\r');
    text.erase(text.find_last_not_of(" \t\n") + 1);
    if (text.empty()) return;
    for (std::size_t end = text.find("*/"); end != std::string::npos; end = text.find("*/", end))
      text.insert(end + 1, " ");
    line(indent, "/**");
    for (const std::string& part : split(text, "\n")) line(indent, part.starts_with('/') ? " * " : " *", part);
    line(indent, " */");
  }

  std::string alias(const FileDescriptor& import) {
    if (is_standard(import)) return "$";
    if (std::ranges::count(imports_, &import) == 0) imports_.push_back(&import);
    return "$" + std::to_string(std::ranges::find(imports_, &import) - imports_.begin() + 1);
  }

  template <class Declaration>
  std::string name_of(const Declaration& declaration) {
    const FileDescriptor& file = *declaration.file();
    if (&file == &file_) return exports_.of(declaration);
    return alias(file) + "." + imported_.try_emplace(&file, file).first->second.of(declaration);
  }

  std::string value_type(const FieldDescriptor& field) {
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return name_of(*field.message_type());
      case FieldDescriptor::CPPTYPE_ENUM:
        return name_of(*field.enum_type());
      case FieldDescriptor::CPPTYPE_INT64:
      case FieldDescriptor::CPPTYPE_UINT64:
        return "bigint";
      case FieldDescriptor::CPPTYPE_BOOL:
        return "boolean";
      case FieldDescriptor::CPPTYPE_STRING:
        return field.type() == FieldDescriptor::TYPE_BYTES ? exports_.global("Uint8Array") : "string";
      default:
        return "number";
    }
  }

  std::string property_type(const FieldDescriptor& field, detail::Shape shape, const Properties& properties) {
    if (shape == detail::Shape::Map) {
      const Descriptor& entry = *field.message_type();
      const std::string key_type = value_type(*entry.map_key());
      return exports_.global("Map") + "<" + key_type + ", " + value_type(*entry.map_value()) + ">";
    }
    if (shape == detail::Shape::Repeated)
      return value_type(field) + (detail::empty_filter(field.full_name()) ? "[] | undefined" : "[]");
    if (shape == detail::Shape::Optional) return value_type(field) + " | undefined";
    if (shape == detail::Shape::Plain) return value_type(field);
    std::string cases;
    const OneofDescriptor& oneof = *field.containing_oneof();
    for (int index = 0; index < oneof.field_count(); ++index) {
      const FieldDescriptor& option = *oneof.field(index);
      cases += "{ case: " + literal(properties.case_of(option)) + "; value: " + value_type(option) + " } | ";
    }
    return cases + "undefined";
  }

  void write_descriptor(const std::string& imports, bool builtin) {
    google::protobuf::FileDescriptorProto proto;
    file_.CopyTo(&proto);
    proto.clear_dependency();
    proto.clear_options();
    trim(*proto.mutable_message_type());
    for (google::protobuf::DescriptorProto& message : *proto.mutable_message_type()) {
      // The client has its own parser for these.
      if (builtin && (message.name() == "Tick" || message.name() == "ComponentChanges" || message.name() == "Rows"))
        message.clear_field();
    }
    line("\n/** This file's types and those of its imports. Pass it to the Client. */");
    line("export const ", schema_, " = $.defineSchema(");
    line("  ", literal(proto.SerializeAsString(), /*is_text=*/false), ",");
    line("  ", imports, "],\n);");
  }

  void write_enum(const EnumDescriptor& enumeration) {
    const std::string& name = exports_.of(enumeration);
    line();
    comment("", enumeration);
    line("export const ", name, " = {");
    for (int index = 0; index < enumeration.value_count(); ++index) {
      const EnumValueDescriptor& value = *enumeration.value(index);
      comment("  ", value);
      line("  ", key(value.name()), ": ", std::to_string(value.number()), ",");
    }
    line("} as const;");
    line("export type ", name, " = $.EnumValue<typeof ", name, ">;");
  }

  void write_message(const Descriptor& message, bool builtin) {
    const std::string& name = exports_.of(message);
    const detail::MessageType& type = *model_.find_message(message.full_name());
    const Properties properties(message);
    const bool is_event = detail::event_option(message).has_value();
    const bool is_component = detail::component_option(message).has_value();
    // Mayfly's other messages are hardly ever in a row, and every page downloads them.
    const bool has_setters = !builtin || is_component || name == "Vec3" || name == "Quat" || name == "Angle";
    std::set<std::string> written;
    std::string setters;
    std::string picks;
    line();
    comment("", message);
    line("export interface ", name, " {");
    for (int index = 0; index < message.field_count(); ++index) {
      const FieldDescriptor& field = *message.field(index);
      const detail::FieldType& layout = *type.find(static_cast<std::uint32_t>(field.number()));
      const std::string& property = properties.of(field);
      const std::size_t member = written.size();
      if (!written.insert(property).second) continue;
      if (layout.shape != detail::Shape::Oneof) comment("  ", field);
      line("  ", property, ": ", property_type(field, layout.shape, properties), ";");
      if (is_event || layout.shape != detail::Shape::Plain || !detail::is_scalar(layout.type)) continue;
      if (has_setters && detail::is_floating(layout.type)) setters += setter(property);
      if (member < masked_members) picks += pick(property, member);
    }
    line("}");
    std::string accessors = setters.empty() && !is_component ? "" : ", {" + setters + (setters.empty() ? "}" : "\n}");
    if (is_component && !picks.empty()) accessors += ", (to, from, mask) => {" + picks + "\n}";
    comment("", message);
    const char* const role = is_event ? "Event" : "Message";
    // A bundler may drop an unused constant, unless it installs accessors.
    line("export const ", name, " = ", accessors.empty() ? "/* @__PURE__ */ " : "", "$.define",
         is_component ? "Component" : role, "<", name, ">(", schema_, ", ", literal(message.full_name()), accessors,
         ");");
  }

  void write_service(const google::protobuf::ServiceDescriptor& service) {
    line();
    comment("", service);
    line("export const ", exports_.of(service), " = {");
    for (int index = 0; index < service.method_count(); ++index) {
      const MethodDescriptor& method = *service.method(index);
      const std::optional<detail::Role> role = detail::command_option(method);
      if (!role) continue;
      const std::string request = name_of(*method.input_type());
      comment("  ", method);
      line("  ", key(method.name()), ": $.define", role->of.empty() ? "Server" : "", "Command<", request, ", ",
           name_of(*method.output_type()), ">(", schema_, ", ", literal(method.full_name()), "),");
    }
    line("} as const;");
  }

  const detail::SchemaModel& model_;
  const FileDescriptor& file_;
  Exports exports_;
  std::string schema_;
  std::map<const FileDescriptor*, Exports> imported_;
  Files imports_;
  std::string body_;
};

}  // namespace

std::string write_module(const detail::SchemaModel& model, const FileDescriptor& file, bool builtin) {
  return ModuleWriter(model, file).write(builtin);
}

}  // namespace mayfly::generator::typescript
