#pragma once

#include <optional>
#include <string>

#include "../names.h"

// The C# names of the declarations in a .proto file. They follow those of Protobuf's own C# generator.
namespace mayfly::generator::csharp {

using google::protobuf::ServiceDescriptor;

/// Empty for the global namespace.
std::string namespace_of(const FileDescriptor& file);

/// The name that a declaration has in its own scope.
std::string name_of(const Descriptor& message);
std::string name_of(const EnumDescriptor& enumeration);
std::string name_of(const EnumValueDescriptor& value);
std::string name_of(const FieldDescriptor& field);
/// Of the property that tells the oneof's case.
std::string name_of(const OneofDescriptor& oneof);
std::string name_of(const ServiceDescriptor& service);
std::string name_of(const MethodDescriptor& method);

/// The class, inside a struct, that holds its nested types.
std::string types_class(const Descriptor& message);
/// The class, inside a struct, that holds its fields' numbers.
std::string fields_class(const Descriptor& message);

/// With "global::", so that nothing can hide it.
std::string full_name(const Descriptor& message);
std::string full_name(const EnumDescriptor& enumeration);

/// The class that holds the schema, such as "GameSchema".
std::string schema_name(const FileDescriptor& first_file, const std::optional<std::string>& target);

/// Throws SchemaError if two declarations would have one name.
void check_names(const Files& files, const FileDescriptor& first_file, const std::string& schema);

}  // namespace mayfly::generator::csharp
