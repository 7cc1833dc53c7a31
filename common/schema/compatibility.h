#pragma once

#include <string>
#include <vector>

#include "model.h"

namespace mayfly::detail {

/// What a sentence calls each schema.
struct Sides {
  std::string server = "on the server";
  std::string client = "here";
};

/// One sentence for each number that the two schemas use in different ways, naming the type and the field.
/// None means that they can talk to each other.
std::vector<std::string> find_conflicts(const SchemaModel& server, const SchemaModel& client, const Sides& sides = {});

/// The same for the values of one type.
std::vector<std::string> find_conflicts(const MessageType& server, const MessageType& client, const Sides& sides);

}  // namespace mayfly::detail
