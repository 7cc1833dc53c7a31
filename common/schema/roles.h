#pragma once

#include <google/protobuf/descriptor.h>

#include <string>
#include <vector>

#include "descriptor_set.h"
#include "message_types.h"
#include "model.h"

namespace mayfly::detail {

/// The declarations that options make components, events and commands, each list by ascending id.
struct Roles {
  std::vector<ComponentType> components;
  std::vector<CommandType> server_commands;
};

/// Throws SchemaError.
Roles read_roles(const DescriptorSet& set, const MessageTypes& types);

/// The message that `name` means beside the declaration called `scope`, searching from there outwards, or null.
const google::protobuf::Descriptor* resolve_message(const google::protobuf::FileDescriptor& file, std::string scope,
                                                    const std::string& name);

}  // namespace mayfly::detail
