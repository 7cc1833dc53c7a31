#pragma once

#include <string>
#include <vector>

#include "names.h"
#include "schema/message_type.h"
#include "schema/model.h"

// What the structs of a file consist of.
namespace mayfly::generator {

/// Nested ones too.
std::vector<const EnumDescriptor*> enums_of(const FileDescriptor& file);
std::vector<const MethodDescriptor*> commands_of(const FileDescriptor& file);

/// In the order of declaration. The first case of a oneof stands for all of it.
std::vector<const FieldDescriptor*> members_of(const Descriptor& message);
/// Of all its oneofs.
std::vector<const FieldDescriptor*> cases_of(const Descriptor& message);

/// The second half of a map's entry; any other field itself.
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
  /// The messages that it holds and that hold it, in any way and at any distance, share its cycle.
  std::size_t cycle = 0;
  bool is_recursive = false;
};

/// The file's messages, each after those that it holds, as far as cycles allow, and always after those held by value.
std::vector<Definition> definition_order(const detail::SchemaModel& model, const FileDescriptor& file);

}  // namespace mayfly::generator
