#include "name_check.h"

#include <google/protobuf/descriptor.pb.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>

#include "diagnostics.h"
#include "reserved_words.h"
#include "schema/descriptor_set.h"
#include "schema/options.h"
#include "schema/schema_error.h"
#include "structs.h"
#include "text.h"
#include "writers.h"

namespace mayfly::generator {
namespace {

using google::protobuf::FileDescriptorProto;

bool is_identifier(const std::string& name) {
  const auto is_allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_allowed);
}

/// A game may have a namespace of its own inside `mayfly`, but not inside the others.
bool belongs_to_a_library(const std::string& name) {
  constexpr std::array closed{"std::", "mayfly::detail::", "mayfly::protobuf::", "google::protobuf::"};
  return name == "mayfly" ||
         std::ranges::any_of(closed, [&](const char* prefix) { return (name + "::").starts_with(prefix); });
}

class NameCheck {
 public:
  void check_namespace(const FileDescriptor& file, std::string_view target) {
    const std::string name = namespace_of(file);
    const auto refuse_namespace = [&](const std::string& cause) {
      const std::vector<int> option{FileDescriptorProto::kOptionsFieldNumber, detail::namespace_extension};
      const std::vector<int> package{FileDescriptorProto::kPackageFieldNumber};
      throw detail::SchemaError(locate(file, detail::namespace_option(file) ? option : package) +
                                "the C++ namespace \"" + name + "\" " + cause +
                                "; choose another with (mayfly.cpp_namespace)");
    };
    if (belongs_to_a_library(name)) refuse_namespace("belongs to a library");
    std::string path;
    for (const std::string& part : split(name, "::")) {
      if (!is_identifier(part) || is_reserved(part) || part == inline_namespace)
        refuse_namespace("is not a valid name");
      path += "::" + part;
      const std::optional<std::string> rival = take(path, a_namespace);
      if (rival && *rival != a_namespace) refuse_namespace("hides " + *rival);
    }
    take(path + "::" + target_namespace(target), a_namespace);
    if (take(path + "::schema", the_function) == a_namespace) refuse_namespace("holds a namespace called schema");
  }

  void check_declarations(const FileDescriptor& file) {
    for (const EnumDescriptor* enumeration : enums_of(file)) check_enum(*enumeration);
    for (const Descriptor* message : detail::messages_of(file)) check_message(*message);
    for (const MethodDescriptor* command : commands_of(file)) claim(qualified_name(*command), *command);
  }

 private:
  static constexpr const char* a_namespace = "a namespace";
  static constexpr const char* the_function = "the function schema()";

  /// Assigns `name`, which starts with "::", to `owner`. If the name is taken, returns its current owner instead.
  std::optional<std::string> take(const std::string& name, std::string_view owner) {
    if (is_global_name(name.substr(2))) return "the global name " + name.substr(2);
    const auto [entry, is_new] = owners_.emplace(name, owner);
    return is_new ? std::nullopt : std::optional(entry->second);
  }

  template <class Declaration>
  void claim(const std::string& name, const Declaration& declaration) {
    if (const std::optional<std::string> rival = take(name, declaration.full_name())) {
      detail::refuse(declaration, "and " + *rival + " would both be " + name.substr(2) + " in C++; rename one");
    }
  }

  template <class Declaration>
  void claim_type(const Declaration& declaration) {
    claim(qualified_name(declaration), declaration);
    const Descriptor* parent = declaration.containing_type();
    if (parent != nullptr) claim(qualified_name(*parent) + "::" + alias_name(declaration), declaration);
  }

  void check_enum(const EnumDescriptor& enumeration) {
    claim_type(enumeration);
    for (int index = 0; index < enumeration.value_count(); ++index) {
      claim(qualified_name(enumeration) + "::" + value_name(*enumeration.value(index)), *enumeration.value(index));
    }
  }

  void check_message(const Descriptor& message) {
    claim_type(message);
    for (const FieldDescriptor* field : members_of(message)) {
      const std::string name = qualified_name(message) + "::" + member_name(*field);
      if (const OneofDescriptor* oneof = field->real_containing_oneof()) {
        claim(name, *oneof);
      } else {
        claim(name, *field);
      }
    }
    for (const FieldDescriptor* oneof_case : cases_of(message)) claim_type(*oneof_case);
  }

  std::map<std::string, std::string> owners_;
};

}  // namespace

void check_names(const Files& files, std::string_view target) {
  NameCheck check;
  for (const FileDescriptor* file : files) {
    if (!is_builtin(*file)) check.check_namespace(*file, target);
  }
  for (const FileDescriptor* file : files) check.check_declarations(*file);
}

}  // namespace mayfly::generator
