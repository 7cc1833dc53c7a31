#include "names.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/letter_case.h"
#include "reserved_words.h"
#include "schema/descriptor_set.h"
#include "schema/options.h"
#include "text.h"

namespace mayfly::generator {
namespace {

constexpr std::string_view well_known_directory = "google/protobuf/";
constexpr auto well_known_stems = std::to_array<std::string_view>(
    {"any", "api", "duration", "empty", "field_mask", "source_context", "struct", "timestamp", "type", "wrappers"});

std::string_view stem_of(const FileDescriptor& file) {
  constexpr std::string_view extension = ".proto";
  const std::string_view name = file.name();
  return detail::lower_case(name).ends_with(extension) ? name.substr(0, name.size() - extension.size()) : name;
}

bool is_well_known(const FileDescriptor& file) {
  const std::string_view stem = stem_of(file);
  return stem.starts_with(well_known_directory) &&
         std::ranges::count(well_known_stems, stem.substr(well_known_directory.size())) != 0;
}

std::string escape(std::string_view name, bool is_taken = false) {
  return std::string(name) + (is_taken || is_reserved(name) ? "_" : "");
}

/// A type called `std` or `mayfly` would hide that namespace from the game's own code.
std::string escape_type(std::string_view name) {
  return escape(name, name == "schema" || name == "std" || name == "mayfly" || name == inline_namespace);
}

std::string hoist(const Descriptor* parent, std::string_view name) {
  if (parent == nullptr) return std::string(name);
  return hoist(parent->containing_type(), parent->name()) + "_" + std::string(name);
}

/// A member type cannot have the name of its struct.
std::string alias(const Descriptor& parent, std::string_view name) {
  const std::string escaped = escape(name);
  return escaped == type_name(parent) ? escaped + "_" : escaped;
}

/// The suffix distinguishes the oneof case `Circle circle = 1` from a nested message `Circle`.
std::string case_name(const FieldDescriptor& field) {
  std::string name;
  for (std::string& word : split(field.name(), "_")) {
    if (!word.empty()) word[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
    name += word;
  }
  const bool starts_with_digit = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) != 0;
  return (starts_with_digit ? "_" : "") + name + "Case";
}

}  // namespace

bool is_builtin(const FileDescriptor& file) { return file.name() == detail::standard_file || is_well_known(file); }

std::string output_stem(const FileDescriptor& file) {
  const std::string stem(stem_of(file));
  return (is_well_known(file) ? "mayfly/protobuf/" + stem.substr(well_known_directory.size()) : stem) + ".mayfly";
}

std::string namespace_of(const FileDescriptor& file) {
  if (is_well_known(file)) return "mayfly::protobuf";
  if (const std::optional<std::string> chosen = detail::namespace_option(file)) {
    return chosen->starts_with("::") ? chosen->substr(2) : *chosen;
  }
  std::string name;
  for (const std::string& part : split(file.package(), "."))
    name += (name.empty() ? "" : "::") + escape(part, part == "std");
  return name;
}

std::string type_name(const Descriptor& message) {
  return escape_type(hoist(message.containing_type(), message.name()));
}

std::string type_name(const EnumDescriptor& enumeration) {
  return escape_type(hoist(enumeration.containing_type(), enumeration.name()));
}

std::string type_name(const FieldDescriptor& oneof_case) {
  return escape_type(hoist(oneof_case.containing_type(), case_name(oneof_case)));
}

std::string type_name(const MethodDescriptor& command) {
  const std::string name = escape_type(command.name());
  return name == "Request" || name == "Response" ? name + "_" : name;
}

std::string alias_name(const Descriptor& message) { return alias(*message.containing_type(), message.name()); }

std::string alias_name(const EnumDescriptor& enumeration) {
  return alias(*enumeration.containing_type(), enumeration.name());
}

std::string alias_name(const FieldDescriptor& oneof_case) {
  return alias(*oneof_case.containing_type(), case_name(oneof_case));
}

std::string member_name(const FieldDescriptor& field) {
  const OneofDescriptor* oneof = field.real_containing_oneof();
  const std::string_view name = oneof != nullptr ? oneof->name() : field.name();
  // An Update has these members beside the component's.
  const bool is_in_update = name == "server_tick" || name == "mayfly_changed_fields" || name == "mayfly_list_edits";
  return escape(name, is_in_update && detail::component_option(*field.containing_type()));
}

std::string value_name(const EnumValueDescriptor& value) { return escape(value.name()); }

}  // namespace mayfly::generator
