#pragma once

#include <google/protobuf/descriptor.h>

#include <string>
#include <vector>

#include "descriptor_set.h"
#include "message_types.h"
#include "model.h"

namespace mayfly::detail {

/// The components, events and commands that a schema's options declare. Each list is sorted by id.
struct Roles {
  std::vector<ComponentType> components;
  std::vector<CommandType> server_commands;
};

/// Throws SchemaError.
Roles read_roles(const DescriptorSet& set, const MessageTypes& types);

/// Resolves `name` from the declaration `scope`, searching its enclosing scopes outwards. Null if there is no match.
const google::protobuf::Descriptor* resolve_message(const google::protobuf::FileDescriptor& file, std::string scope,
                                                    const std::string& name);

}  // namespace mayfly::detail
