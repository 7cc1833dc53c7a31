#include "names.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>
#include <utility>
#include <vector>

#include "schema/descriptor_set.h"

namespace mayfly::generator::typescript {
namespace {

/// The words that cannot name both a constant and a type, and those that generated modules use.
constexpr std::string_view reserved_exports =
    " abstract any arguments as asserts await bigint boolean break case catch class const continue debugger declare"
    " default delete do else enum eval export exports extends false finally for function globalThis if implements"
    " import in infer instanceof interface intrinsic keyof let never new null number object package private protected"
    " public readonly require return schema static string super switch symbol this throw true try type typeof undefined"
    " unique unknown var void while with yield ";

/// Every object inherits these, or JSON.stringify() calls them.
constexpr std::string_view reserved_properties =
    " constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toJSON toLocaleString toString valueOf ";

bool is_listed(std::string_view words, const std::string& name) {
  return words.find(" " + name + " ") != std::string_view::npos;
}

std::string flat_name(const FileDescriptor& file, std::string_view full_name) {
  std::string name(full_name.substr(file.package().empty() ? 0 : file.package().size() + 1));
  std::ranges::replace(name, '.', '_');
  return name;
}

std::string camel_case(std::string_view name) {
  std::string camel;
  bool follows_underscore = false;
  for (const char letter : name) {
    if (letter != '_')
      camel += follows_underscore ? static_cast<char>(std::toupper(static_cast<unsigned char>(letter))) : letter;
    follows_underscore = letter == '_';
  }
  return camel.empty() || std::isdigit(static_cast<unsigned char>(camel.front())) != 0 ? "$" + camel : camel;
}

std::string claim_property(std::set<std::string>& taken, std::string_view proto_name, int number) {
  std::string name = camel_case(proto_name);
  if (is_listed(reserved_properties, name)) name += '$';
  return taken.insert(name).second ? name : name + "$" + std::to_string(number);
}

}  // namespace

Exports::Exports(const FileDescriptor& file) {
  const auto claim = [&](const auto& declaration) {
    add(declaration.full_name(), flat_name(file, declaration.full_name()));
  };
  // The top level comes first, so that `A_B` keeps its name when `A.B` is added.
  for (int index = 0; index < file.message_type_count(); ++index) claim(*file.message_type(index));
  for (int index = 0; index < file.enum_type_count(); ++index) claim(*file.enum_type(index));
  for (int index = 0; index < file.service_count(); ++index) claim(*file.service(index));
  for (const Descriptor* message : detail::messages_of(file)) {
    if (message->containing_type() != nullptr) claim(*message);
    for (int index = 0; index < message->enum_type_count(); ++index) claim(*message->enum_type(index));
  }
}

std::string Exports::global(const std::string& name) const { return is_taken(name) ? "globalThis." + name : name; }

bool Exports::is_taken(const std::string& name) const {
  return std::ranges::any_of(names_, [&name](const auto& entry) { return entry.second == name; });
}

void Exports::add(std::string_view full_name, std::string name) {
  while (is_listed(reserved_exports, name) || is_taken(name)) name += '$';
  names_.emplace(full_name, std::move(name));
}

Properties::Properties(const Descriptor& message) {
  std::set<std::string> taken;
  std::set<std::string> taken_cases;
  std::map<const OneofDescriptor*, std::string> oneofs;
  for (int index = 0; index < message.field_count(); ++index) {
    const FieldDescriptor* field = message.field(index);
    const OneofDescriptor* oneof = field->real_containing_oneof();
    if (oneof == nullptr) {
      properties_[field] = claim_property(taken, field->name(), field->number());
      continue;
    }
    if (!oneofs.contains(oneof)) oneofs[oneof] = claim_property(taken, oneof->name(), field->number());
    properties_[field] = oneofs[oneof];
    cases_[field] = claim_property(taken_cases, field->name(), field->number());
  }
}

std::string module_stem(const FileDescriptor& file) {
  std::string_view name = file.name();
  if (name.ends_with(".proto")) name.remove_suffix(std::string_view(".proto").size());
  return std::string(name) + ".mayfly";
}

std::string relative_specifier(const FileDescriptor& from, const std::string& path) {
  const std::filesystem::path root = "root";
  const std::string relative =
      (root / path).lexically_normal().lexically_relative((root / module_stem(from)).parent_path()).generic_string();
  return relative.starts_with("../") ? relative : "./" + relative;
}

}  // namespace mayfly::generator::typescript
