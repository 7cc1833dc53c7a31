#pragma once

#include <google/protobuf/descriptor.h>

#include <string>
#include <string_view>
#include <vector>

// The C++ names of the declarations in a .proto file.
namespace mayfly::generator {

using google::protobuf::Descriptor;
using google::protobuf::EnumDescriptor;
using google::protobuf::EnumValueDescriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::FileDescriptor;
using google::protobuf::MethodDescriptor;
using google::protobuf::OneofDescriptor;

using Files = std::vector<const FileDescriptor*>;

/// Generated types are in this inline namespace, so that their symbols differ from protoc's classes of the same names.
inline constexpr std::string_view inline_namespace = "mayfly_types";

/// Whether Mayfly's own library holds the file's types.
bool is_builtin(const FileDescriptor& file);

/// The path of a file's generated code, to which ".h" or ".cc" is added.
std::string output_stem(const FileDescriptor& file);

/// Such as "game::net"; empty for the global namespace.
std::string namespace_of(const FileDescriptor& file);

/// The name at namespace scope, where `Outer.Inner` is `Outer_Inner`. For a field, the type of its oneof case.
std::string type_name(const Descriptor& message);
std::string type_name(const EnumDescriptor& enumeration);
std::string type_name(const FieldDescriptor& oneof_case);
std::string type_name(const MethodDescriptor& command);

/// The name inside the enclosing message's struct.
std::string alias_name(const Descriptor& message);
std::string alias_name(const EnumDescriptor& enumeration);
std::string alias_name(const FieldDescriptor& oneof_case);

/// For a case of a oneof, the name of the oneof.
std::string member_name(const FieldDescriptor& field);
std::string value_name(const EnumValueDescriptor& value);

/// Generated code fully qualifies every type, so that no member or package can hide it.
template <class Declaration>
std::string qualified_name(const Declaration& declaration) {
  const std::string scope = namespace_of(*declaration.file());
  return (scope.empty() ? "::" : "::" + scope + "::") + type_name(declaration);
}

}  // namespace mayfly::generator
