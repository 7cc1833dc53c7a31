#include "differences.h"

#include <algorithm>

#include "reactive/replicator.h"

namespace mayfly::detail {
namespace {

std::string describe(std::uint64_t entity, const std::string& type, std::string_view fault) {
  return "entity " + std::to_string(entity) + (type.empty() ? "" : ", " + type) + ": " + std::string(fault);
}

}  // namespace

std::vector<std::string> find_differences(World& server, World& client) {
  const Projection& truth = WorldAccess::replicator(server).projection();
  const Projection& mirror = WorldAccess::replicator(client).projection();
  if (mirror.replica() == nullptr) return {"the client is not connected"};

  std::vector<std::string> lines;
  Row expected;
  RowChange change;
  for (const auto& [entity, rows] : truth.replica()->entities()) {
    if (!client.alive(client.entity_with({entity}))) {
      lines.push_back(describe(entity, {}, "the client lacks it"));
      continue;
    }
    for (const RowRef row : rows) {
      const ComponentType& type = truth.replica()->type(row);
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
  for (const auto& [entity, rows] : mirror.replica()->entities()) {
    if (!truth.replica()->entities().contains(entity)) {
      lines.push_back(describe(entity, {}, "only the client has it"));
      continue;
    }
    for (const RowRef row : rows) {
      const ComponentType& type = mirror.replica()->type(row);
      if (!truth.replica()->find(entity, type.id))
        lines.push_back(describe(entity, type.name, "only the client has it"));
    }
  }
  std::ranges::sort(lines);
  return lines;
}

}  // namespace mayfly::detail
