#pragma once

#include <string>
#include <vector>

#include "model.h"

namespace mayfly::detail {

/// How conflict messages refer to each schema.
struct Sides {
  std::string server = "on the server";
  std::string client = "here";
};

/// Returns one message for each field number that the two schemas use differently, naming the type and the field. An
/// empty result means that the schemas are compatible.
std::vector<std::string> find_conflicts(const SchemaModel& server, const SchemaModel& client, const Sides& sides = {});

/// The same check for a single message type.
std::vector<std::string> find_conflicts(const MessageType& server, const MessageType& client, const Sides& sides);

}  // namespace mayfly::detail
