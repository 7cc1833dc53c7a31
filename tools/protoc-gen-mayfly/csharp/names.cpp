#include "names.h"

#include <google/protobuf/descriptor.pb.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "../diagnostics.h"
#include "../structs.h"
#include "../text.h"
#include "base/letter_case.h"
#include "schema/descriptor_set.h"

namespace mayfly::generator::csharp {
namespace {

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }
bool is_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; }

std::string pascal_case(std::string_view name) {
  std::string result;
  bool starts_word = true;
  for (const char letter : name) {
    if (is_letter(letter) || is_digit(letter))
      result += starts_word ? static_cast<char>(std::toupper(static_cast<unsigned char>(letter))) : letter;
    starts_word = !is_letter(letter);
  }
  return result.empty() || is_digit(result.front()) ? "_" + result : result;
}

/// Every keyword is in lower case.
std::string verbatim(std::string_view name) {
  return (detail::lower_case(name) == name ? "@" : "") + std::string(name);
}

/// A member cannot have the name of its type, and should not hide what every object has.
std::string member_of(std::string_view type, std::string name) {
  constexpr auto inherited = std::to_array<std::string_view>(
      {"Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"});
  while (name == type || std::ranges::count(inherited, name) != 0) name += "_";
  return name;
}

template <class Declaration>
std::string own_name(const Declaration& declaration) {
  const Descriptor* parent = declaration.containing_type();
  // A type named var would take the keyword's place.
  const std::string name(declaration.name() == "var" ? "var_" : std::string_view(declaration.name()));
  return verbatim(member_of(parent != nullptr ? types_class(*parent) : "", name));
}

std::string scope_of(const FileDescriptor& file) {
  const std::string name = csharp::namespace_of(file);
  return "global::" + (name.empty() ? name : name + ".");
}

template <class Declaration>
std::string qualify(const Declaration& declaration) {
  const Descriptor* parent = declaration.containing_type();
  return (parent != nullptr ? full_name(*parent) + "." + types_class(*parent) + "." : scope_of(*declaration.file())) +
         name_of(declaration);
}

class Scopes {
 public:
  void add_namespace(const FileDescriptor& file) {
    const auto refuse_namespace = [&file](const std::string& cause) {
      throw detail::SchemaError(locate(file, {google::protobuf::FileDescriptorProto::kPackageFieldNumber}) +
                                "the C# namespace \"" + csharp::namespace_of(file) + "\" " + cause +
                                "; choose another with csharp_namespace");
    };
    std::string path = "global:";
    for (const std::string& part : split(csharp::namespace_of(file), ".")) {
      const std::string_view word = std::string_view(part).substr(part.starts_with('@') ? 1 : 0);
      const auto is_allowed = [](char letter) { return is_letter(letter) || is_digit(letter) || letter == '_'; };
      if (word.empty() || is_digit(word.front()) || !std::ranges::all_of(word, is_allowed))
        refuse_namespace("is not a valid name");
      path += (path.ends_with(':') ? ":" : ".") + part;
      owners_.emplace(path, "a namespace");
    }
    if (!is_builtin(file) && (path == "global::Mayfly" || path == "global::System"))
      refuse_namespace("belongs to a library");
  }

  void add_schema(const std::string& name) { owners_.emplace(name, "the schema's class"); }

  void add_declarations(const FileDescriptor& file) {
    for (const EnumDescriptor* enumeration : enums_of(file)) {
      claim(full_name(*enumeration), *enumeration);
      for (int index = 0; index < enumeration->value_count(); ++index)
        claim(full_name(*enumeration) + "." + name_of(*enumeration->value(index)), *enumeration->value(index));
    }
    for (const Descriptor* message : detail::messages_of(file)) {
      const std::string type = full_name(*message);
      claim(type, *message);
      for (int index = 0; index < message->field_count(); ++index)
        claim(type + "." + name_of(*message->field(index)), *message->field(index));
      for (int index = 0; index < message->real_oneof_decl_count(); ++index)
        claim(type + "." + name_of(*message->oneof_decl(index)), *message->oneof_decl(index));
    }
    for (int index = 0; index < file.service_count(); ++index)
      claim(scope_of(file) + name_of(*file.service(index)), *file.service(index));
  }

 private:
  template <class Declaration>
  void claim(const std::string& name, const Declaration& declaration) {
    const auto [rival, is_new] = owners_.emplace(name, declaration.full_name());
    if (!is_new)
      detail::refuse(declaration, "and " + rival->second + " would both be " + name.substr(name.rfind(':') + 1) +
                                      " in C#; rename one");
  }

  std::map<std::string, std::string> owners_;
};

}  // namespace

std::string namespace_of(const FileDescriptor& file) {
  if (is_builtin(file)) return file.name() == detail::standard_file ? "Mayfly" : "Mayfly.WellKnownTypes";
  const bool is_chosen = file.options().has_csharp_namespace();
  std::string name;
  for (const std::string& part : split(is_chosen ? file.options().csharp_namespace() : file.package(), "."))
    name += (name.empty() ? "" : ".") + (is_chosen ? verbatim(part) : pascal_case(part));
  return name;
}

std::string name_of(const Descriptor& message) { return own_name(message); }

std::string name_of(const EnumDescriptor& enumeration) { return own_name(enumeration); }

std::string name_of(const EnumValueDescriptor& value) {
  const std::string_view given = value.name();
  const bool has_lower_case =
      std::ranges::any_of(given, [](unsigned char letter) { return std::islower(letter) != 0; });
  const std::string name = pascal_case(has_lower_case ? std::string(given) : detail::lower_case(given));
  // PHASE_OVER in Phase is Over.
  const std::string prefix = pascal_case(value.type()->name());
  const bool repeats_type =
      name.starts_with(prefix) && std::isupper(static_cast<unsigned char>(name[prefix.size()])) != 0;
  return repeats_type ? name.substr(prefix.size()) : name;
}

std::string name_of(const FieldDescriptor& field) {
  const std::string name = pascal_case(field.name());
  const Descriptor& message = *field.containing_type();
  return name == "Types" || name == "FieldNumbers" ? name + "__" : member_of(name_of(message), name);
}

std::string name_of(const OneofDescriptor& oneof) {
  return member_of(name_of(*oneof.containing_type()), pascal_case(oneof.name()) + "Case");
}

std::string name_of(const ServiceDescriptor& service) { return verbatim(service.name()); }

std::string name_of(const MethodDescriptor& method) {
  return verbatim(member_of(method.service()->name(), std::string(method.name())));
}

std::string types_class(const Descriptor& message) { return member_of(name_of(message), "Types"); }

std::string fields_class(const Descriptor& message) { return member_of(name_of(message), "FieldNumbers"); }

std::string full_name(const Descriptor& message) { return qualify(message); }

std::string full_name(const EnumDescriptor& enumeration) { return qualify(enumeration); }

std::string schema_name(const FileDescriptor& first_file, const std::optional<std::string>& target) {
  const std::string name = pascal_case(target.value_or(split(split(first_file.name(), "/").back(), ".").front()));
  return name.ends_with("Schema") && name != "Schema" ? name : name + "Schema";
}

void check_names(const Files& files, const FileDescriptor& first_file, const std::string& schema) {
  Scopes scopes;
  for (const FileDescriptor* file : files) scopes.add_namespace(*file);
  scopes.add_schema(scope_of(first_file) + schema);
  for (const FileDescriptor* file : files) scopes.add_declarations(*file);
}

}  // namespace mayfly::generator::csharp
