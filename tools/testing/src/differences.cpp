#include "differences.h"

#include <algorithm>

#include "reactive/replicator.h"
#include "server_access.h"

namespace mayfly::detail {
namespace {

std::string describe(std::uint64_t entity, const std::string& type, std::string_view fault) {
  return "entity " + std::to_string(entity) + (type.empty() ? "" : ", " + type) + ": " + std::string(fault);
}

}  // namespace

std::vector<std::string> find_differences(Server& server, Entity connection, World& client) {
  const Projection& truth = WorldAccess::replicator(server.world()).projection();
  const Projection& mirror = WorldAccess::replicator(client).projection();
  if (mirror.replica() == nullptr) return {"the client is not connected"};

  const auto shows = [&](std::uint64_t entity, std::uint32_t component) {
    return ServerAccess::shows(server, connection, entity, component);
  };
  std::vector<std::string> lines;
  Row expected;
  RowChange change;
  for (const auto& [entity, slot] : truth.replica()->entities()) {
    if (!shows(entity, 0)) continue;
    if (!client.alive(client.entity_with({entity}))) {
      lines.push_back(describe(entity, {}, "the client lacks it"));
      continue;
    }
    for (const RowRef row : truth.replica()->record(slot).rows) {
      const ComponentType& type = truth.replica()->type(row);
      if (!shows(entity, type.id)) continue;
      const std::optional<RowRef> copy = mirror.replica()->find(entity, type.id);
      if (!copy) {
        lines.push_back(describe(entity, type.name, "the client lacks it"));
      } else if (mirror.state_of(*copy) != nullptr) {
        truth.read(row, expected);
        if (!mirror.compare(*copy, expected.view(), change) || !change.leaves().empty()) {
          lines.push_back(describe(entity, type.name, "the values differ"));
        }
      }
    }
  }
  for (const auto& [entity, slot] : mirror.replica()->entities()) {
    if (!shows(entity, 0)) {
      lines.push_back(describe(entity, {}, "only the client has it"));
      continue;
    }
    for (const RowRef row : mirror.replica()->record(slot).rows) {
      const ComponentType& type = mirror.replica()->type(row);
      if (!shows(entity, type.id)) lines.push_back(describe(entity, type.name, "only the client has it"));
    }
  }
  std::ranges::sort(lines);
  return lines;
}

}  // namespace mayfly::detail
