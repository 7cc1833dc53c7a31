#pragma once

#include <string>
#include <vector>

#include "names.h"
#include "schema/message_type.h"
#include "schema/model.h"

// The contents of the structs generated for a file.
namespace mayfly::generator {

/// Includes nested enums.
std::vector<const EnumDescriptor*> enums_of(const FileDescriptor& file);
std::vector<const MethodDescriptor*> commands_of(const FileDescriptor& file);

/// One field per struct member, in declaration order. A oneof is represented by its first case.
std::vector<const FieldDescriptor*> members_of(const Descriptor& message);
/// The cases of all the message's oneofs.
std::vector<const FieldDescriptor*> cases_of(const Descriptor& message);

/// For a map, the value field of its entry type. Otherwise `field` itself.
const FieldDescriptor& value_field(const FieldDescriptor& field);

/// The model decides the shape of each field, so that structs and rows cannot disagree.
const detail::FieldType& model_of(const detail::SchemaModel& model, const FieldDescriptor& field);

/// The C++ type of one value of a field: an element, a mapped value, or what an optional, a box or a case holds.
std::string value_type(const FieldDescriptor& field);
std::string member_type(const detail::SchemaModel& model, const FieldDescriptor& field);
/// Whether the field is one of standard.proto's filters, whose member is an OptionalList.
bool is_optional_list(const FieldDescriptor& field);

/// "Key, Value"
std::string map_arguments(const FieldDescriptor& field);

struct Definition {
  const Descriptor* message = nullptr;
  /// Messages that contain each other, directly or indirectly, have the same cycle number.
  std::size_t cycle = 0;
  bool is_recursive = false;
};

/// The file's messages in dependency order, as far as cycles allow. A message always follows those it holds by value.
std::vector<Definition> definition_order(const detail::SchemaModel& model, const FileDescriptor& file);

}  // namespace mayfly::generator
